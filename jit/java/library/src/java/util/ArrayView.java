package java.util;

/** The list that Arrays.asList returns. */
final class ArrayView<E> extends AbstractList<E> implements RandomAccess {
    private final E[] array;

    ArrayView(E[] array) { this.array = Objects.requireNonNull(array); }

    public int size() { return array.length; }
    public E get(int index) { return array[index]; }

    public E set(int index, E element) {
        E old = array[index];
        array[index] = element;
        return old;
    }
}
