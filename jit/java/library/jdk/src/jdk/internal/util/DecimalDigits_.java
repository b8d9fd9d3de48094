package jdk.internal.util;

/** The JDK writes digits through `Unsafe`, which is slower here than a plain store. */
public final class DecimalDigits_ {
    private static void uncheckedPutCharLatin1(byte[] bytes, int at, int c) { bytes[at] = (byte) c; }
}
