package java.util;

import java.util.function.Predicate;

/** A view that refuses every change, even one that would have no effect. */
final class ReadOnlySet<E> extends AbstractSet<E> {
    private final Set<? extends E> set;

    ReadOnlySet(Set<? extends E> set) { this.set = Objects.requireNonNull(set); }

    /** An iterator that cannot remove. */
    static <E> Iterator<E> iterate(Iterable<? extends E> source) {
        Iterator<? extends E> elements = source.iterator();
        return new Iterator<>() {
            public boolean hasNext() { return elements.hasNext(); }
            public E next() { return elements.next(); }
        };
    }

    public int size() { return set.size(); }
    public boolean contains(Object element) { return set.contains(element); }
    public Iterator<E> iterator() { return iterate(set); }
    public boolean addAll(Collection<? extends E> elements) { throw new UnsupportedOperationException(); }
    public boolean remove(Object element) { throw new UnsupportedOperationException(); }
    public boolean removeIf(Predicate<? super E> unwanted) { throw new UnsupportedOperationException(); }
}
