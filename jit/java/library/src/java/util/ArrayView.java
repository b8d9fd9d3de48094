package java.util;

import java.io.Serializable;

/** The list that Arrays.asList returns. */
final class ArrayView<E> extends AbstractList<E> implements RandomAccess, Serializable {
    private final E[] array;

    ArrayView(E[] array) { this.array = Objects.requireNonNull(array); }

    public int size() { return array.length; }
    public E get(int index) { return array[index]; }
    public void sort(Comparator<? super E> order) { Arrays.sort(array, order); }

    public E set(int index, E element) {
        E old = array[index];
        array[index] = element;
        return old;
    }

    public Iterator<E> iterator() {
        return new Iterator<>() {
            private int next;

            public boolean hasNext() { return next < array.length; }

            public E next() {
                if (!hasNext()) throw new NoSuchElementException();
                return array[next++];
            }
        };
    }
}
