package java.lang;

import java.lang.constant.Constable;
import java.lang.constant.ConstantDesc;
import unbar.Native;

public final class Integer extends Number implements Constable, ConstantDesc, Comparable<Integer> {
    public static final int MIN_VALUE = 0x80000000;
    public static final int MAX_VALUE = 0x7fffffff;
    public static final int SIZE = 32;
    public static final int BYTES = 4;

    private final int value;

    public Integer(int value) { this.value = value; }
    public Integer(String text) { this(parseInt(text)); }

    private static final class Small {
        static final Integer[] BOXES = new Integer[256];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Integer(i - 128);
        }
    }

    public static Integer valueOf(int value) {
        return value >= -128 && value <= 127 ? Small.BOXES[value + 128] : new Integer(value);
    }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public boolean equals(Object other) { return other instanceof Integer box && value == box.value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Integer other) { return compare(value, other.value); }
    public String toString() { return toString(value); }

    public static int hashCode(int value) { return value; }
    public static int compare(int a, int b) { return a < b ? -1 : a == b ? 0 : 1; }
    public static int sum(int a, int b) { return a + b; }
    public static int min(int a, int b) { return Native.min(a, b); }
    public static int max(int a, int b) { return Native.max(a, b); }
    public static int signum(int value) { return compare(value, 0); }
    public static int compareUnsigned(int a, int b) { return compare(a + MIN_VALUE, b + MIN_VALUE); }
    public static String toString(int value) { return Digits.signed(value, 10); }
    public static String toString(int value, int radix) { return Digits.signed(value, radix); }

    public static String toUnsignedString(int value, int radix) {
        return Digits.unsigned(toUnsignedLong(value), radix);
    }

    public static String toUnsignedString(int value) { return toUnsignedString(value, 10); }
    public static String toHexString(int value) { return toUnsignedString(value, 16); }
    public static String toOctalString(int value) { return toUnsignedString(value, 8); }
    public static String toBinaryString(int value) { return toUnsignedString(value, 2); }
    public static int rotateLeft(int value, int by) { return Native.rotateLeft(value, by); }
    public static int rotateRight(int value, int by) { return Native.rotateRight(value, by); }
    public static int lowestOneBit(int value) { return value & -value; }
    public static int highestOneBit(int value) { return value & MIN_VALUE >>> numberOfLeadingZeros(value); }
    public static int numberOfTrailingZeros(int value) { return Native.trailingZeros(value); }
    public static long toUnsignedLong(int value) { return value & 0xffffffffL; }
    public static int bitCount(int value) { return Native.bitCount(value); }
    public static int numberOfLeadingZeros(int value) { return Native.leadingZeros(value); }
    public static int reverse(int value) { return (int) (Long.reverse(value) >>> 32); }
    public static int reverseBytes(int value) { return (int) (Long.reverseBytes(value) >>> 32); }
    public static int divideUnsigned(int a, int b) { return (int) (toUnsignedLong(a) / toUnsignedLong(b)); }
    public static int remainderUnsigned(int a, int b) { return (int) (toUnsignedLong(a) % toUnsignedLong(b)); }
    public static int parseInt(String text) { return parseInt(text, 10); }
    public static Integer valueOf(String text) { return parseInt(text, 10); }
    public static Integer valueOf(String text, int radix) { return parseInt(text, radix); }

    public static int parseInt(String text, int radix) {
        return (int) Digits.parse(text, radix, MIN_VALUE, MAX_VALUE);
    }

    static final class Fields {
        public static final Class<?> TYPE = int[].class.getComponentType();
    }
}
