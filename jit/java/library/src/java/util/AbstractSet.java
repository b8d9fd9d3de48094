package java.util;

public abstract class AbstractSet<E> extends AbstractCollection<E> implements Set<E> {
    protected AbstractSet() {}

    public boolean equals(Object other) {
        return other == this || other instanceof Set<?> set && set.size() == size() && containsAll(set);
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
