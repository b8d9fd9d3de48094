package java.util;

import java.util.function.UnaryOperator;

public interface List<E> extends SequencedCollection<E> {
    E get(int index);
    E set(int index, E element);
    void add(int index, E element);
    boolean addAll(int index, Collection<? extends E> elements);
    E remove(int index);
    int indexOf(Object element);
    int lastIndexOf(Object element);
    ListIterator<E> listIterator();
    ListIterator<E> listIterator(int index);
    List<E> subList(int from, int to);

    default List<E> reversed() { return ReversedList.of(this); }
    default void addFirst(E element) { add(0, element); }
    default void addLast(E element) { add(element); }
    default E getFirst() { return get(end(0)); }
    default E getLast() { return get(end(size() - 1)); }
    default E removeFirst() { return remove(end(0)); }
    default E removeLast() { return remove(end(size() - 1)); }

    private int end(int index) {
        if (isEmpty()) throw new NoSuchElementException();
        return index;
    }

    default void replaceAll(UnaryOperator<E> change) {
        Objects.requireNonNull(change);
        for (ListIterator<E> elements = listIterator(); elements.hasNext(); ) {
            elements.set(change.apply(elements.next()));
        }
    }

    default void sort(Comparator<? super E> order) {
        E[] sorted = (E[]) toArray();
        Arrays.sort(sorted, order);
        Collections.overwrite(this, sorted);
    }

    static <E> List<E> copyOf(Collection<? extends E> elements) { return ImmutableList.copyOf(elements); }
    static <E> List<E> of(E... elements) { return copyOf(Arrays.asList(elements)); }
    static <E> List<E> of() { return ImmutableList.of(); }
    static <E> List<E> of(E a) { return ImmutableList.of(a); }
    static <E> List<E> of(E a, E b) { return ImmutableList.of(a, b); }
    static <E> List<E> of(E a, E b, E c) { return ImmutableList.of(a, b, c); }
    static <E> List<E> of(E a, E b, E c, E d) { return ImmutableList.of(a, b, c, d); }
    static <E> List<E> of(E a, E b, E c, E d, E e) { return ImmutableList.of(a, b, c, d, e); }
    static <E> List<E> of(E a, E b, E c, E d, E e, E f) { return ImmutableList.of(a, b, c, d, e, f); }
    static <E> List<E> of(E a, E b, E c, E d, E e, E f, E g) { return ImmutableList.of(a, b, c, d, e, f, g); }
    static <E> List<E> of(E a, E b, E c, E d, E e, E f, E g, E h) { return ImmutableList.of(a, b, c, d, e, f, g, h); }

    static <E> List<E> of(E a, E b, E c, E d, E e, E f, E g, E h, E i) {
        return ImmutableList.of(a, b, c, d, e, f, g, h, i);
    }

    static <E> List<E> of(E a, E b, E c, E d, E e, E f, E g, E h, E i, E j) {
        return ImmutableList.of(a, b, c, d, e, f, g, h, i, j);
    }
}
