package java.util;

import java.io.Serializable;

/** What Collections.nCopies returns. */
class Copies<E> extends AbstractList<E> implements RandomAccess, Serializable {
    private final int count;
    private final E element;

    Copies(int count, E element) {
        this.count = count;
        this.element = element;
    }

    public int size() { return count; }

    public E get(int index) {
        if (index < 0 || index >= count) throw badIndex(index, count);
        return element;
    }

    public List<E> subList(int from, int to) { return new Copies<>(super.subList(from, to).size(), element); }
}
