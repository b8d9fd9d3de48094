package java.util;

public abstract class AbstractSet<E> extends AbstractCollection<E> implements Set<E> {
    protected AbstractSet() {}

    public boolean equals(Object other) {
        if (other == this) return true;
        if (!(other instanceof Set<?> set) || set.size() != size()) return false;
        for (Object element : set) if (!accepts(element) || !contains(element)) return false;
        return true;
    }

    /** As Map.accepts$, and overridden for the same reason. */
    boolean accepts(Object element) {
        try {
            contains(element);
            return true;
        } catch (ClassCastException | NullPointerException refused) {
            return false;
        }
    }

    public int hashCode() {
        int sum = 0;
        for (E element : this) sum += Objects.hashCode(element);
        return sum;
    }

    public boolean removeAll(Collection<?> elements) {
        if (size() <= elements.size()) return super.removeAll(elements);
        boolean changed = false;
        for (Object element : elements) changed |= remove(element);
        return changed;
    }
}
