package java.util;

import java.io.Serializable;
import unbar.Native;

public class ArrayDeque<E> extends AbstractCollection<E> implements Deque<E>, Cloneable, Serializable {
    /** A ring whose length is a power of two. */
    private Object[] ring = new Object[16];
    private int head;
    private int size;

    public ArrayDeque() {}
    public ArrayDeque(int capacity) {}
    public ArrayDeque(Collection<? extends E> source) { addAll(source); }

    private int slot(int index) { return head + index & ring.length - 1; }

    private void grow() {
        Object[] larger = new Object[2 * size];
        Native.arraycopy(ring, head, larger, 0, size - head);
        Native.arraycopy(ring, 0, larger, size - head, head);
        ring = larger;
        head = 0;
    }

    public int size() { return size; }
    public boolean isEmpty() { return size == 0; }
    public boolean add(E element) { addLast(element); return true; }
    public E getFirst() { return Collections.present((E) ring[head]); }
    public E getLast() { return Collections.present((E) ring[slot(size - 1)]); }
    public Iterator<E> iterator() { return new Cursor(0, 1); }
    public Iterator<E> descendingIterator() { return new Cursor(size - 1, -1); }

    public void addFirst(E element) {
        Objects.requireNonNull(element);
        if (size == ring.length) grow();
        head = slot(-1);
        ring[head] = element;
        size++;
    }

    public void addLast(E element) {
        Objects.requireNonNull(element);
        if (size == ring.length) grow();
        ring[slot(size++)] = element;
    }

    public E removeFirst() {
        E element = getFirst();
        ring[head] = null;
        head = slot(1);
        size--;
        return element;
    }

    public E removeLast() {
        E element = getLast();
        ring[slot(--size)] = null;
        return element;
    }

    public void clear() {
        while (size > 0) ring[slot(--size)] = null;
    }

    public ArrayDeque<E> clone() {
        ArrayDeque<E> twin = (ArrayDeque<E>) Native.copy(this);
        twin.ring = ring.clone();
        return twin;
    }

    private final class Cursor implements Iterator<E> {
        private final int step;
        private int next;
        private int expectedSize = size;
        private boolean canRemove;

        Cursor(int next, int step) {
            this.next = next;
            this.step = step;
        }

        public boolean hasNext() { return next >= 0 && next < expectedSize; }

        public E next() {
            Collections.checkStep(size, expectedSize, hasNext());
            canRemove = true;
            next += step;
            return (E) ring[slot(next - step)];
        }

        public void remove() {
            Collections.checkChange(size, expectedSize, canRemove);
            for (int i = next - step; i < size - 1; i++) ring[slot(i)] = ring[slot(i + 1)];
            ring[slot(expectedSize = --size)] = null;
            if (step > 0) next--;
            canRemove = false;
        }
    }
}
