package java.util;

import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A view of a list from its end. */
class ReversedList<E> extends AbstractList<E> {
    private static final class Indexed<E> extends ReversedList<E> implements RandomAccess {
        Indexed(List<E> list) { super(list); }
    }

    private final List<E> list;

    private ReversedList(List<E> list) { this.list = list; }

    static <E> List<E> of(List<E> list) {
        return list instanceof RandomAccess ? new Indexed<>(list) : new ReversedList<>(list);
    }

    private int mirrored(int index) { return size() - 1 - Objects.checkIndex(index, size()); }
    private int mirroredGap(int index) { return size() - checkPosition(index, size()); }

    public List<E> reversed() { return list; }
    public int size() { return list.size(); }
    public boolean contains(Object element) { return list.contains(element); }
    public boolean containsAll(Collection<?> elements) { return list.containsAll(elements); }
    public E get(int index) { return list.get(mirrored(index)); }
    public E set(int index, E element) { return list.set(mirrored(index), element); }
    public boolean add(E element) { list.add(0, element); return true; }
    public void add(int index, E element) { list.add(mirroredGap(index), element); }
    public E remove(int index) { return list.remove(mirrored(index)); }
    public void clear() { list.clear(); }
    public boolean addAll(Collection<? extends E> elements) { return insert(0, elements); }
    public boolean addAll(int index, Collection<? extends E> elements) { return insert(mirroredGap(index), elements); }
    public boolean removeIf(Predicate<? super E> unwanted) { return list.removeIf(unwanted); }
    public void replaceAll(UnaryOperator<E> change) { list.replaceAll(change); }
    public void sort(Comparator<? super E> order) { list.sort(Collections.reverseOrder(order)); }
    public Iterator<E> iterator() { return listIterator(0); }
    public int indexOf(Object wanted) { return mirroredFind(list.lastIndexOf(wanted)); }
    public int lastIndexOf(Object wanted) { return mirroredFind(list.indexOf(wanted)); }
    private int mirroredFind(int index) { return index < 0 ? -1 : mirrored(index); }

    private boolean insert(int gap, Collection<? extends E> elements) {
        List<E> added = Arrays.asList((E[]) elements.toArray());
        Collections.reverse(added);
        return !added.isEmpty() && list.addAll(gap, added);
    }

    public List<E> subList(int from, int to) {
        Objects.checkFromToIndex(from, to, size());
        return new ReversedList<>(list.subList(size() - to, size() - from));
    }

    public ListIterator<E> listIterator(int index) {
        ListIterator<E> cursor = list.listIterator(mirroredGap(index));
        return new ListIterator<>() {
            public boolean hasNext() { return cursor.hasPrevious(); }
            public boolean hasPrevious() { return cursor.hasNext(); }
            public E next() { return cursor.previous(); }
            public E previous() { return cursor.next(); }
            public int nextIndex() { return count() - cursor.nextIndex(); }
            public int previousIndex() { return nextIndex() - 1; }
            public void set(E element) { cursor.set(element); }
            public void add(E element) { cursor.add(element); cursor.previous(); }
            public void remove() { cursor.remove(); }
        };
    }
}
