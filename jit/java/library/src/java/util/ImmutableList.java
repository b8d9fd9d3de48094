package java.util;

import java.io.Serializable;

/** What List.of returns, and its views. They refuse even to search for null. */
class ImmutableList<E> extends ReadOnlyList<E> implements RandomAccess {
    private static final class Whole<E> extends ImmutableList<E> implements Serializable {
        private static final List<Object> EMPTY = new Whole<>(new Object[0]);

        private final E[] elements;

        Whole(E[] elements) {
            super(new ArrayView<>(elements));
            this.elements = elements;
        }

        public int size() { return elements.length; }

        public E get(int index) {
            int size = elements.length;
            // The JDK keeps one or two elements in no array, so its exception is not an array's.
            if ((index < 0 || index >= size) && (size == 1 || size == 2)) {
                throw new IndexOutOfBoundsException("Index: " + index + " Size: " + size);
            }
            return elements[index];
        }
    }

    private static class Mirror<E> extends ReadOnlyList<E> {
        Mirror(List<E> reversed) { super(reversed); }

        public List<E> reversed() { return list.reversed(); }
        public List<E> subList(int from, int to) { return new Mirror<>(list.subList(from, to)); }
    }

    private static final class IndexedMirror<E> extends Mirror<E> implements RandomAccess {
        IndexedMirror(List<E> list) { super(ReversedList.of(list)); }
    }

    private ImmutableList(List<E> list) { super(list); }

    /** Takes over the array. */
    static <E> List<E> of(Object... elements) {
        for (Object element : elements) Objects.requireNonNull(element);
        return (List<E>) (elements.length == 0 ? Whole.EMPTY : new Whole<>(elements));
    }

    static <E> List<E> copyOf(Collection<? extends E> source) {
        return source instanceof Whole ? (List<E>) source : of(source.toArray());
    }

    public boolean contains(Object element) { return indexOf(element) >= 0; }
    public int indexOf(Object element) { return list.indexOf(Objects.requireNonNull(element)); }
    public int lastIndexOf(Object element) { return list.lastIndexOf(Objects.requireNonNull(element)); }
    public List<E> subList(int from, int to) { return new ImmutableList<>(list.subList(from, to)); }
    public List<E> reversed() { return new IndexedMirror<>(this); }
    public E removeFirst() { throw refusal(); }
    public E removeLast() { throw refusal(); }

    public boolean containsAll(Collection<?> elements) {
        for (Object element : elements) if (!contains(element)) return false;
        return true;
    }
}
