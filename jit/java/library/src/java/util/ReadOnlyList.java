package java.util;

import java.io.Serializable;
import java.util.function.UnaryOperator;

abstract class ReadOnlyList<E> extends ReadOnlyCollection<E> implements List<E> {
    /** What Collections.unmodifiableList returns. */
    private static class Wrapper<E> extends ReadOnlyList<E> implements Serializable {
        Wrapper(List<E> list) { super(list); }

        public List<E> subList(int from, int to) { return new Wrapper<>(list.subList(from, to)); }
    }

    private static final class Indexed<E> extends Wrapper<E> implements RandomAccess {
        Indexed(List<E> list) { super(list); }

        public List<E> subList(int from, int to) { return new Indexed<>(list.subList(from, to)); }
    }

    final List<E> list;

    ReadOnlyList(List<E> list) {
        super(list);
        this.list = list;
    }

    static <E> List<E> wrap(List<E> list) {
        if (list instanceof Wrapper) return list;
        return list instanceof RandomAccess ? new Indexed<>(list) : new Wrapper<>(list);
    }

    public E get(int index) { return list.get(index); }
    public int indexOf(Object element) { return list.indexOf(element); }
    public int lastIndexOf(Object element) { return list.lastIndexOf(element); }
    public boolean equals(Object other) { return other == this || list.equals(other); }
    public int hashCode() { return list.hashCode(); }
    public ListIterator<E> listIterator() { return listIterator(0); }
    public ListIterator<E> listIterator(int index) { return new ListCursor<>(list.listIterator(index)); }

    public E set(int index, E element) { throw refusal(); }
    public void add(int index, E element) { throw refusal(); }
    public boolean addAll(int index, Collection<? extends E> elements) { throw refusal(); }
    public E remove(int index) { throw refusal(); }
    public void replaceAll(UnaryOperator<E> change) { throw refusal(); }
    public void sort(Comparator<? super E> order) { throw refusal(); }

    private static final class ListCursor<E> extends Cursor<E> implements ListIterator<E> {
        private final ListIterator<E> source;

        ListCursor(ListIterator<E> source) {
            super(source);
            this.source = source;
        }

        public boolean hasPrevious() { return source.hasPrevious(); }
        public E previous() { return source.previous(); }
        public int nextIndex() { return source.nextIndex(); }
        public int previousIndex() { return source.previousIndex(); }
        public void set(E element) { throw refusal(); }
        public void add(E element) { throw refusal(); }
    }
}
