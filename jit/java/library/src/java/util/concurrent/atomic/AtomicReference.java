package java.util.concurrent.atomic;

import java.io.Serializable;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import unbar.Native;

public class AtomicReference<V> implements Serializable {
    /** One element, since only array elements have compare-and-set. */
    private final Object[] cells = new Object[1];

    public AtomicReference() {}
    public AtomicReference(V value) { set(value); }

    public final V get() { return (V) Native.atomicGet(cells, 0); }
    public final void set(V value) { Native.atomicSet(cells, 0, value); }
    public final void lazySet(V value) { set(value); }
    public final V getAndSet(V value) { return getAndUpdate(old -> value); }

    public final boolean compareAndSet(V expected, V value) {
        return Native.compareAndSet(cells, 0, expected, value);
    }

    public final V getAndUpdate(UnaryOperator<V> change) {
        while (true) {
            V old = get();
            if (compareAndSet(old, change.apply(old))) return old;
        }
    }

    public final V updateAndGet(UnaryOperator<V> change) {
        while (true) {
            V old = get();
            V value = change.apply(old);
            if (compareAndSet(old, value)) return value;
        }
    }

    public final V getAndAccumulate(V value, BinaryOperator<V> combine) {
        return getAndUpdate(old -> combine.apply(old, value));
    }

    public final V accumulateAndGet(V value, BinaryOperator<V> combine) {
        return updateAndGet(old -> combine.apply(old, value));
    }

    public String toString() { return String.valueOf(get()); }
}
