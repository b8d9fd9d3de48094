package java.util;

/** A view of part of another list. */
final class SubList<E> extends AbstractList<E> {
    private final AbstractList<E> whole;
    private final int offset;
    private int size;
    private int expected;

    SubList(AbstractList<E> whole, int offset, int size) {
        this.whole = whole;
        this.offset = offset;
        resized(size);
    }

    private void resized(int change) {
        size += change;
        expected = version();
    }

    int version() { return whole.version(); }

    public int size() {
        Collections.checkUnchanged(version(), expected);
        return size;
    }

    public E get(int index) { return whole.get(offset + Objects.checkIndex(index, size())); }
    public E set(int index, E element) { return whole.set(offset + Objects.checkIndex(index, size()), element); }

    public void add(int index, E element) {
        whole.add(offset + checkPosition(index, size()), element);
        resized(1);
    }

    public E remove(int index) {
        E removed = whole.remove(offset + Objects.checkIndex(index, size()));
        resized(-1);
        return removed;
    }

    protected void removeRange(int from, int to) {
        whole.removeRange(offset + from, offset + to);
        resized(from - to);
    }
}
