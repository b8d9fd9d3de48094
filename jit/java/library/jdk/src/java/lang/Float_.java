package java.lang;

import unbar.Native;

public final class Float_ {
    public static int floatToRawIntBits(float x) { return Native.floatBits(x); }
    public static float intBitsToFloat(int bits) { return Native.floatOf(bits); }
}
