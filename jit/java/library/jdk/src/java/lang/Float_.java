package java.lang;

import unbar.Native;

public final class Float_ {
    public static int floatToRawIntBits(float x) { return Native.floatBits(x); }
    public static float intBitsToFloat(int bits) { return Native.floatOf(bits); }

    /** The JDK's decodes its digits, and so would bring in the decoder of every charset. */
    public static String toString(float value) { return new StringBuilder().append(value).toString(); }
}
