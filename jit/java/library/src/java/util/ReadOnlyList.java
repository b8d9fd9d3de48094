package java.util;

import java.util.function.Predicate;

/** A view that refuses every change, even one that would have no effect. */
final class ReadOnlyList<E> extends AbstractList<E> implements RandomAccess {
    private final List<? extends E> list;

    ReadOnlyList(List<? extends E> list) { this.list = Objects.requireNonNull(list); }

    /** Takes over the array. */
    static <E> List<E> of(Object... elements) {
        for (Object element : elements) Objects.requireNonNull(element);
        return new ReadOnlyList<>(new ArrayView<>((E[]) elements));
    }

    public int size() { return list.size(); }
    public E get(int index) { return list.get(index); }
    public Iterator<E> iterator() { return ReadOnlySet.iterate(list); }
    public boolean addAll(Collection<? extends E> elements) { throw new UnsupportedOperationException(); }
    public boolean remove(Object element) { throw new UnsupportedOperationException(); }
    public boolean removeIf(Predicate<? super E> unwanted) { throw new UnsupportedOperationException(); }
    public void clear() { throw new UnsupportedOperationException(); }
    public void sort(Comparator<? super E> order) { throw new UnsupportedOperationException(); }
}
