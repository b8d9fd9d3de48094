package java.util.concurrent.atomic;

import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import unbar.Native;

public class AtomicLong extends Number {
    /** One element, since only array elements have compare-and-set. */
    private final long[] cells = new long[1];

    public AtomicLong() {}
    public AtomicLong(long value) { set(value); }

    public final long get() { return Native.atomicGet(cells, 0); }
    public final void set(long value) { Native.atomicSet(cells, 0, value); }
    public final void lazySet(long value) { set(value); }
    public final long getAndSet(long value) { return getAndUpdate(old -> value); }

    public final boolean compareAndSet(long expected, long value) {
        return Native.compareAndSet(cells, 0, expected, value);
    }

    public final long getAndUpdate(LongUnaryOperator change) {
        while (true) {
            long old = get();
            if (compareAndSet(old, change.applyAsLong(old))) return old;
        }
    }

    public final long updateAndGet(LongUnaryOperator change) {
        while (true) {
            long old = get();
            long value = change.applyAsLong(old);
            if (compareAndSet(old, value)) return value;
        }
    }

    public final long getAndAccumulate(long value, LongBinaryOperator combine) {
        return getAndUpdate(old -> combine.applyAsLong(old, value));
    }

    public final long accumulateAndGet(long value, LongBinaryOperator combine) {
        return updateAndGet(old -> combine.applyAsLong(old, value));
    }

    public final long getAndAdd(long delta) {
        while (true) {
            long old = get();
            if (compareAndSet(old, old + delta)) return old;
        }
    }

    public final long addAndGet(long delta) { return getAndAdd(delta) + delta; }
    public final long getAndIncrement() { return getAndAdd(1); }
    public final long getAndDecrement() { return getAndAdd(-1); }
    public final long incrementAndGet() { return addAndGet(1); }
    public final long decrementAndGet() { return addAndGet(-1); }

    public int intValue() { return (int) get(); }
    public long longValue() { return get(); }
    public float floatValue() { return get(); }
    public double doubleValue() { return get(); }
    public String toString() { return String.valueOf(get()); }
}
