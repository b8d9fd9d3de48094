package java.lang;

import unbar.Native;

public final class Long_ {
    public static int numberOfLeadingZeros(long x) { return (int) Native.leadingZeros(x); }
    public static int numberOfTrailingZeros(long x) { return (int) Native.trailingZeros(x); }
    public static int bitCount(long x) { return (int) Native.bitCount(x); }
    public static long rotateLeft(long x, int by) { return Native.rotateLeft(x, by); }
    public static long rotateRight(long x, int by) { return Native.rotateRight(x, by); }
}
