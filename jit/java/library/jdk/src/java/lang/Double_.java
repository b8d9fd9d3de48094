package java.lang;

import unbar.Native;

public final class Double_ {
    public static long doubleToRawLongBits(double x) { return Native.doubleBits(x); }
    public static double longBitsToDouble(long bits) { return Native.doubleOf(bits); }
}
