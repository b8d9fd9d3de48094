package java.util;

public abstract class AbstractSequentialList<E> extends AbstractList<E> {
    protected AbstractSequentialList() {}

    public abstract ListIterator<E> listIterator(int index);

    public Iterator<E> iterator() { return listIterator(); }
    public E get(int index) { return before(index).next(); }
    public void add(int index, E element) { listIterator(index).add(element); }
    public E remove(int index) { return takeNext(before(index)); }

    private ListIterator<E> before(int index) {
        ListIterator<E> cursor = listIterator(index);
        if (!cursor.hasNext()) throw new IndexOutOfBoundsException("Index: " + index);
        return cursor;
    }

    public E set(int index, E element) {
        ListIterator<E> cursor = before(index);
        E old = cursor.next();
        cursor.set(element);
        return old;
    }

    public boolean addAll(int index, Collection<? extends E> elements) {
        ListIterator<E> cursor = listIterator(index);
        int count = 0;
        for (Iterator<? extends E> rest = elements.iterator(); rest.hasNext(); count++) cursor.add(rest.next());
        return count > 0;
    }
}
