package java.util;

import unbar.Native;
import unbar.Support;

/** The JDK makes these arrays by reflection. The importer knows their types. */
public final class Arrays_ {
    public static <T> T[] copyOf(T[] original, int length) {
        T[] copy = (T[]) Support.newArrayLike(original, length);
        Native.arraycopy(original, 0, copy, 0, Math.min(original.length, length));
        return copy;
    }

    public static <T> T[] copyOfRange(T[] original, int from, int to) {
        if (to - from < 0) throw new IllegalArgumentException(from + " > " + to);
        T[] copy = (T[]) Support.newArrayLike(original, to - from);
        System.arraycopy(original, from, copy, 0, Math.min(original.length - from, to - from));
        return copy;
    }
}
