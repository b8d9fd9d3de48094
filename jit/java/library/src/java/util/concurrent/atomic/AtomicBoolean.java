package java.util.concurrent.atomic;

import java.io.Serializable;

public class AtomicBoolean implements Serializable {
    private final AtomicInteger bit = new AtomicInteger();

    public AtomicBoolean() {}
    public AtomicBoolean(boolean value) { set(value); }

    private static int bit(boolean value) { return value ? 1 : 0; }

    public final boolean get() { return bit.get() != 0; }
    public final void set(boolean value) { bit.set(bit(value)); }
    public final boolean getAndSet(boolean value) { return bit.getAndSet(bit(value)) != 0; }

    public final boolean compareAndSet(boolean expected, boolean value) {
        return bit.compareAndSet(bit(expected), bit(value));
    }

    public String toString() { return String.valueOf(get()); }
}
