package java.util.concurrent.atomic;

import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import unbar.Native;

public class AtomicInteger extends Number {
    /** One element, since only array elements have compare-and-set. */
    private final int[] cells = new int[1];

    public AtomicInteger() {}
    public AtomicInteger(int value) { set(value); }

    public final int get() { return Native.atomicGet(cells, 0); }
    public final void set(int value) { Native.atomicSet(cells, 0, value); }
    public final void lazySet(int value) { set(value); }
    public final int getAndSet(int value) { return getAndUpdate(old -> value); }

    public final boolean compareAndSet(int expected, int value) {
        return Native.compareAndSet(cells, 0, expected, value);
    }

    public final int getAndUpdate(IntUnaryOperator change) {
        while (true) {
            int old = get();
            if (compareAndSet(old, change.applyAsInt(old))) return old;
        }
    }

    public final int updateAndGet(IntUnaryOperator change) {
        while (true) {
            int old = get();
            int value = change.applyAsInt(old);
            if (compareAndSet(old, value)) return value;
        }
    }

    public final int getAndAccumulate(int value, IntBinaryOperator combine) {
        return getAndUpdate(old -> combine.applyAsInt(old, value));
    }

    public final int accumulateAndGet(int value, IntBinaryOperator combine) {
        return updateAndGet(old -> combine.applyAsInt(old, value));
    }

    public final int getAndAdd(int delta) {
        while (true) {
            int old = get();
            if (compareAndSet(old, old + delta)) return old;
        }
    }

    public final int addAndGet(int delta) { return getAndAdd(delta) + delta; }
    public final int getAndIncrement() { return getAndAdd(1); }
    public final int getAndDecrement() { return getAndAdd(-1); }
    public final int incrementAndGet() { return addAndGet(1); }
    public final int decrementAndGet() { return addAndGet(-1); }

    public int intValue() { return get(); }
    public long longValue() { return get(); }
    public float floatValue() { return get(); }
    public double doubleValue() { return get(); }
    public String toString() { return String.valueOf(get()); }
}
