package jdk.internal.util;

public class ArraysSupport_ {
    /** Leaves all elements to the caller's plain loop, which is faster than reading words through `Unsafe` is here. */
    public static int vectorizedMismatch(Object a, long from, Object b, long other, int length, int scale) {
        return ~length;
    }
}
