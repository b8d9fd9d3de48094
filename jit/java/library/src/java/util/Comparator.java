package java.util;

import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

public interface Comparator<T> {
    int compare(T a, T b);

    default Comparator<T> reversed() { return Collections.reverseOrder(this); }

    default Comparator<T> thenComparing(Comparator<? super T> next) {
        Objects.requireNonNull(next);
        return new Orders.Order<>() {
            public int compare(T a, T b) {
                int order = Comparator.this.compare(a, b);
                return order != 0 ? order : next.compare(a, b);
            }
        };
    }

    default <U> Comparator<T> thenComparing(Function<? super T, U> key, Comparator<? super U> order) {
        return thenComparing(comparing(key, order));
    }

    default <U> Comparator<T> thenComparing(Function<? super T, U> key) { return thenComparing(comparing(key)); }
    default Comparator<T> thenComparingInt(ToIntFunction<? super T> key) { return thenComparing(comparingInt(key)); }
    default Comparator<T> thenComparingLong(ToLongFunction<? super T> key) { return thenComparing(comparingLong(key)); }

    default Comparator<T> thenComparingDouble(ToDoubleFunction<? super T> key) {
        return thenComparing(comparingDouble(key));
    }

    static <T> Comparator<T> naturalOrder() { return (Comparator<T>) Orders.Natural.INSTANCE; }
    static <T> Comparator<T> reverseOrder() { return (Comparator<T>) Orders.Descending.INSTANCE; }
    static <T, U> Comparator<T> comparing(Function<? super T, U> key) { return comparing(key, naturalOrder()); }

    static <T, U> Comparator<T> comparing(Function<? super T, U> key, Comparator<? super U> order) {
        Objects.requireNonNull(key);
        Objects.requireNonNull(order);
        return new Orders.Order<>() {
            public int compare(T a, T b) { return order.compare(key.apply(a), key.apply(b)); }
        };
    }

    static <T> Comparator<T> comparingInt(ToIntFunction<? super T> key) {
        Objects.requireNonNull(key);
        return new Orders.Order<>() {
            public int compare(T a, T b) { return Integer.compare(key.applyAsInt(a), key.applyAsInt(b)); }
        };
    }

    static <T> Comparator<T> comparingLong(ToLongFunction<? super T> key) {
        Objects.requireNonNull(key);
        return new Orders.Order<>() {
            public int compare(T a, T b) { return Long.compare(key.applyAsLong(a), key.applyAsLong(b)); }
        };
    }

    static <T> Comparator<T> comparingDouble(ToDoubleFunction<? super T> key) {
        Objects.requireNonNull(key);
        return new Orders.Order<>() {
            public int compare(T a, T b) { return Double.compare(key.applyAsDouble(a), key.applyAsDouble(b)); }
        };
    }

    static <T> Comparator<T> nullsFirst(Comparator<? super T> order) { return new Orders.Nulls<>(-1, order); }
    static <T> Comparator<T> nullsLast(Comparator<? super T> order) { return new Orders.Nulls<>(1, order); }
}
