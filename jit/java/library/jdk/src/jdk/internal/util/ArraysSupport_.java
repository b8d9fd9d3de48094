package jdk.internal.util;

public class ArraysSupport_ {
    /** Leaves all elements to the caller's plain loop, which is faster than reading words through `Unsafe` is here. */
    public static int vectorizedMismatch(Object a, long from, Object b, long other, int length, int scale) {
        return ~length;
    }

    /** This is the hash of a Latin-1 string on release 25. With four bytes a turn, the multiplications overlap. */
    private static int unsignedHashCode(int hash, byte[] bytes, int from, int count) {
        int at = from, end = from + count;
        for (; at < end - 3; at += 4) {
            hash = fourSteps(hash, bytes[at] & 0xff, bytes[at + 1] & 0xff, bytes[at + 2] & 0xff, bytes[at + 3] & 0xff);
        }
        for (; at < end; at++) hash = 31 * hash + (bytes[at] & 0xff);
        return hash;
    }

    private static int hashCode(int hash, int[] numbers, int from, int count) {
        int at = from, end = from + count;
        for (; at < end - 3; at += 4) hash = fourSteps(hash, numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]);
        for (; at < end; at++) hash = 31 * hash + numbers[at];
        return hash;
    }

    private static int fourSteps(int hash, int a, int b, int c, int d) {
        return 31 * 31 * 31 * 31 * hash + (31 * 31 * 31 * a + 31 * 31 * b + 31 * c + d);
    }
}
