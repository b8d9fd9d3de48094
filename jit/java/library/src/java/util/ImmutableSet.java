package java.util;

/** What Set.of returns. It refuses even to search for null. */
final class ImmutableSet<E> extends ReadOnlySet<E> {
    private static final class Empty {
        static final Set<Object> SET = new ImmutableSet<>(new LinkedHashSet<>());
    }

    private ImmutableSet(Set<E> set) { super(set); }

    static <E> Set<E> of(Object[] elements, boolean mayRepeat) {
        if (elements.length == 0) return (Set<E>) Empty.SET;
        Set<E> set = new LinkedHashSet<>();
        for (Object element : elements) {
            if (!set.add((E) Objects.requireNonNull(element)) && !mayRepeat) {
                throw new IllegalArgumentException("duplicate element: " + element);
            }
        }
        return new ImmutableSet<>(set);
    }

    public boolean contains(Object element) { return source.contains(Objects.requireNonNull(element)); }

    public boolean containsAll(Collection<?> elements) {
        for (Object element : elements) if (!contains(element)) return false;
        return true;
    }
}
