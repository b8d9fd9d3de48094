package java.lang;

import java.lang.constant.Constable;
import java.lang.constant.ConstantDesc;
import unbar.Native;

public final class Long extends Number implements Constable, ConstantDesc, Comparable<Long> {
    public static final long MIN_VALUE = 0x8000000000000000L;
    public static final long MAX_VALUE = 0x7fffffffffffffffL;
    public static final int SIZE = 64;
    public static final int BYTES = 8;

    private final long value;

    public Long(long value) { this.value = value; }
    public Long(String text) { this(parseLong(text)); }

    private static final class Small {
        static final Long[] BOXES = new Long[256];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Long(i - 128);
        }
    }

    public static Long valueOf(long value) {
        return value >= -128 && value <= 127 ? Small.BOXES[(int) value + 128] : new Long(value);
    }

    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public boolean equals(Object other) { return other instanceof Long box && value == box.value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Long other) { return compare(value, other.value); }
    public String toString() { return toString(value); }

    public static int hashCode(long value) { return (int) (value ^ value >>> 32); }
    public static int compare(long a, long b) { return a < b ? -1 : a == b ? 0 : 1; }
    public static long sum(long a, long b) { return a + b; }
    public static long min(long a, long b) { return Native.min(a, b); }
    public static long max(long a, long b) { return Native.max(a, b); }
    public static int signum(long value) { return compare(value, 0); }
    public static int compareUnsigned(long a, long b) { return compare(a + MIN_VALUE, b + MIN_VALUE); }
    public static String toString(long value) { return Digits.signed(value, 10); }
    public static String toString(long value, int radix) { return Digits.signed(value, radix); }
    public static String toUnsignedString(long value, int radix) { return Digits.unsigned(value, radix); }
    public static String toUnsignedString(long value) { return toUnsignedString(value, 10); }
    public static String toHexString(long value) { return toUnsignedString(value, 16); }
    public static String toOctalString(long value) { return toUnsignedString(value, 8); }
    public static String toBinaryString(long value) { return toUnsignedString(value, 2); }
    public static long rotateLeft(long value, int by) { return Native.rotateLeft(value, by); }
    public static long rotateRight(long value, int by) { return Native.rotateRight(value, by); }
    public static long lowestOneBit(long value) { return value & -value; }
    public static long highestOneBit(long value) { return value & MIN_VALUE >>> numberOfLeadingZeros(value); }
    public static int numberOfTrailingZeros(long value) { return (int) Native.trailingZeros(value); }
    public static int numberOfLeadingZeros(long value) { return (int) Native.leadingZeros(value); }
    public static int bitCount(long value) { return (int) Native.bitCount(value); }
    public static long remainderUnsigned(long a, long b) { return a - divideUnsigned(a, b) * b; }
    public static long parseLong(String text) { return parseLong(text, 10); }
    public static Long valueOf(String text) { return parseLong(text, 10); }
    public static Long valueOf(String text, int radix) { return parseLong(text, radix); }
    public static long parseLong(String text, int radix) { return Digits.parse(text, radix, MIN_VALUE, MAX_VALUE); }

    public static long divideUnsigned(long a, long b) {
        if (b < 0) return compareUnsigned(a, b) < 0 ? 0 : 1;
        long estimate = (a >>> 1) / b * 2;
        return compareUnsigned(a - estimate * b, b) < 0 ? estimate : estimate + 1;
    }

    public static long reverseBytes(long value) {
        return rotateLeft(swap(swap(value, 8, 0x00ff00ff00ff00ffL), 16, 0x0000ffff0000ffffL), 32);
    }

    public static long reverse(long value) {
        long pairs = swap(swap(value, 1, 0x5555555555555555L), 2, 0x3333333333333333L);
        return reverseBytes(swap(pairs, 4, 0x0f0f0f0f0f0f0f0fL));
    }

    /** Exchanges each group of bits in the mask with the group to its left. */
    private static long swap(long value, int width, long mask) {
        return (value & mask) << width | value >>> width & mask;
    }

    static final class Fields {
        public static final Class<?> TYPE = long[].class.getComponentType();
    }
}
