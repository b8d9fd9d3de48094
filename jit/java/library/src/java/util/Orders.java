package java.util;

import java.io.Serializable;

/** The comparators that Comparator makes. They are classes because a lambda would not be Serializable. */
final class Orders {
    private Orders() {}

    abstract static class Order<T> implements Comparator<T>, Serializable {}

    static final class Natural extends Order<Object> {
        static final Comparator<Object> INSTANCE = new Natural();

        public int compare(Object a, Object b) { return ((Comparable<Object>) a).compareTo(b); }
    }

    static final class Descending extends Order<Object> {
        static final Comparator<Object> INSTANCE = new Descending();

        public int compare(Object a, Object b) { return ((Comparable<Object>) b).compareTo(a); }
    }

    static final class Reversed<T> extends Order<T> {
        final Comparator<T> order;

        Reversed(Comparator<T> order) { this.order = order; }

        public int compare(T a, T b) { return order.compare(b, a); }
        public boolean equals(Object other) { return other instanceof Reversed<?> that && order.equals(that.order); }
        public int hashCode() { return order.hashCode() ^ Integer.MIN_VALUE; }
    }

    /** A null `order` holds all other values equal. */
    static final class Nulls<T> extends Order<T> {
        /** The result for null against anything else. */
        private final int side;
        private final Comparator<T> order;

        Nulls(int side, Comparator<? super T> order) {
            this.side = side;
            this.order = (Comparator<T>) order;
        }

        public int compare(T a, T b) {
            if (a == null || b == null) return a == b ? 0 : a == null ? side : -side;
            return order == null ? 0 : order.compare(a, b);
        }

        public Comparator<T> reversed() { return new Nulls<>(-side, order == null ? null : order.reversed()); }

        public Comparator<T> thenComparing(Comparator<? super T> next) {
            Objects.requireNonNull(next);
            return new Nulls<>(side, order == null ? next : order.thenComparing(next));
        }
    }
}
