package java.util;

import java.io.Serializable;

public final class EnumSet<E extends Enum<E>> extends AbstractSet<E> implements Cloneable, Serializable {
    private final Class<E> type;
    private final BitSet ordinals = new BitSet();

    private EnumSet(Class<E> type) { this.type = Objects.requireNonNull(type); }

    private EnumSet<E> with(E... elements) {
        for (E element : elements) add(element);
        return this;
    }

    public static <E extends Enum<E>> EnumSet<E> noneOf(Class<E> type) { return new EnumSet<>(type); }

    public static <E extends Enum<E>> EnumSet<E> allOf(Class<E> type) {
        return noneOf(type).with(type.getEnumConstants());
    }

    public static <E extends Enum<E>> EnumSet<E> of(E a) { return noneOf(a.getDeclaringClass()).with(a); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b) { return of(a).with(b); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c) { return of(a).with(b, c); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d) { return of(a).with(b, c, d); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d, E e) { return of(a).with(b, c, d, e); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E... rest) { return of(a).with(rest); }
    public static <E extends Enum<E>> EnumSet<E> copyOf(EnumSet<E> source) { return source.clone(); }

    public static <E extends Enum<E>> EnumSet<E> range(E first, E last) {
        if (first.compareTo(last) > 0) throw new IllegalArgumentException(first + " > " + last);
        EnumSet<E> set = of(last);
        set.ordinals.set(first.ordinal(), last.ordinal());
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> complementOf(EnumSet<E> other) {
        EnumSet<E> set = allOf(other.type);
        set.ordinals.andNot(other.ordinals);
        return set;
    }

    public EnumSet<E> clone() {
        EnumSet<E> twin = noneOf(type);
        twin.ordinals.or(ordinals);
        return twin;
    }

    public int size() { return ordinals.cardinality(); }

    public boolean contains(Object element) {
        return type.isInstance(element) && ordinals.get(((E) element).ordinal());
    }

    public boolean add(E element) { return change(type.cast(element), true); }
    public boolean remove(Object element) { return contains(element) && change((E) element, false); }

    private boolean change(E element, boolean present) {
        boolean changes = ordinals.get(element.ordinal()) != present;
        ordinals.set(element.ordinal(), present);
        return changes;
    }

    /** Iterates over the elements as they are now, so it never fails on a change. */
    public Iterator<E> iterator() {
        List<E> present = new ArrayList<>();
        for (E element : type.getEnumConstants()) if (contains(element)) present.add(element);
        return new Iterator<>() {
            private final Iterator<E> rest = present.iterator();
            private E current;

            public boolean hasNext() { return rest.hasNext(); }
            public E next() { return current = rest.next(); }

            public void remove() {
                rest.remove();
                change(current, false);
            }
        };
    }
}
