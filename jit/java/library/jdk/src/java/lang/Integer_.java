package java.lang;

import unbar.Native;

public final class Integer_ {
    public static int numberOfLeadingZeros(int x) { return Native.leadingZeros(x); }
    public static int numberOfTrailingZeros(int x) { return Native.trailingZeros(x); }
    public static int bitCount(int x) { return Native.bitCount(x); }
    public static int rotateLeft(int x, int by) { return Native.rotateLeft(x, by); }
    public static int rotateRight(int x, int by) { return Native.rotateRight(x, by); }
}
