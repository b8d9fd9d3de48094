package java.util;

/** A view of part of another list. */
class SubList<E> extends AbstractList<E> {
    static final class Indexed<E> extends SubList<E> implements RandomAccess {
        Indexed(AbstractList<E> parent, int from, int to) { super(parent, from, to); }
    }

    /** The list that holds the elements, however many views away. */
    final AbstractList<E> whole;
    final int offset;
    /** The view that this one was cut from, or null. */
    private final SubList<E> outer;
    private int size;
    int expected;

    SubList(AbstractList<E> parent, int from, int to) {
        if (from < 0) throw new IndexOutOfBoundsException("fromIndex = " + from);
        if (to > parent.count()) throw new IndexOutOfBoundsException("toIndex = " + to);
        if (from > to) throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
        outer = parent instanceof SubList<E> view ? view : null;
        whole = outer == null ? parent : outer.whole;
        offset = outer == null ? from : outer.offset + from;
        expected = whole.version();
        size = to - from;
    }

    final void resized(int change) {
        for (SubList<E> view = this; view != null; view = view.outer) {
            view.size += change;
            view.expected = version();
        }
    }

    /** The place in the whole list of an index that is known to be in range. */
    final int place(int index) {
        Collections.checkUnchanged(version(), expected);
        return offset + index;
    }

    final int version() { return whole.version(); }
    final int count() { return size; }

    public int size() { return place(size) - offset; }
    public E get(int index) { return whole.get(place(Objects.checkIndex(index, size))); }
    public E set(int index, E element) { return whole.set(place(Objects.checkIndex(index, size)), element); }
    public boolean addAll(Collection<? extends E> elements) { return addAll(size, elements); }
    public Iterator<E> iterator() { return listIterator(0); }

    public void add(int index, E element) {
        whole.add(place(checkPosition(index, size)), element);
        resized(1);
    }

    public boolean addAll(int index, Collection<? extends E> elements) {
        checkPosition(index, size);
        int count = elements.size();
        if (count == 0) return false;
        whole.addAll(place(index), elements);
        resized(count);
        return true;
    }

    public E remove(int index) {
        E removed = whole.remove(place(Objects.checkIndex(index, size)));
        resized(-1);
        return removed;
    }

    protected void removeRange(int from, int to) {
        whole.removeRange(place(from), offset + to);
        resized(from - to);
    }

    /** Walks with the whole list's iterator, so that part of a linked list takes linear time too. */
    public ListIterator<E> listIterator(int index) {
        ListIterator<E> cursor = whole.listIterator(offset + checkPosition(index, size()));
        return new ListIterator<>() {
            public boolean hasNext() { return nextIndex() < size; }
            public boolean hasPrevious() { return previousIndex() >= 0; }
            public int nextIndex() { return cursor.nextIndex() - offset; }
            public int previousIndex() { return cursor.previousIndex() - offset; }
            public void set(E element) { cursor.set(element); }
            public void add(E element) { cursor.add(element); resized(1); }
            public void remove() { cursor.remove(); resized(-1); }

            public E next() {
                if (!hasNext()) throw new NoSuchElementException();
                return cursor.next();
            }

            public E previous() {
                if (!hasPrevious()) throw new NoSuchElementException();
                return cursor.previous();
            }
        };
    }
}
