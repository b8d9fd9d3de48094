package java.lang;

import unbar.Native;

/** The checks that `Object` and `Thread` make before they wait or notify. */
final class Monitors {
    private Monitors() {}

    static Object owned(Object monitor) {
        if (!Native.holdsLock(monitor)) throw new IllegalMonitorStateException("current thread is not owner");
        return monitor;
    }

    /** A time limit, cut down to the 292 years that a `long` can hold. */
    static long nanoseconds(long millis, int nanos) {
        if (millis < 0) throw new IllegalArgumentException("timeout value is negative");
        if (nanos < 0 || nanos > 999_999) throw new IllegalArgumentException("nanosecond timeout value out of range");
        return millis < Long.MAX_VALUE / 1_000_000 ? millis * 1_000_000 + nanos : Long.MAX_VALUE;
    }
}
