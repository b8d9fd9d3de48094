package java.lang;

import unbar.Native;

public final class Double_ {
    public static long doubleToRawLongBits(double x) { return Native.doubleBits(x); }
    public static double longBitsToDouble(long bits) { return Native.doubleOf(bits); }

    /** The JDK's decodes its digits, and so would bring in the decoder of every charset. */
    public static String toString(double value) { return new StringBuilder().append(value).toString(); }
}
