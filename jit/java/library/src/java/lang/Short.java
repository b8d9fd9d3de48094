package java.lang;

import java.lang.constant.Constable;

public final class Short extends Number implements Constable, Comparable<Short> {
    public static final short MIN_VALUE = -32768;
    public static final short MAX_VALUE = 32767;
    public static final int SIZE = 16;
    public static final int BYTES = 2;

    private final short value;

    public Short(short value) { this.value = value; }
    public Short(String text) { this(parseShort(text)); }

    private static final class Small {
        static final Short[] BOXES = new Short[256];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Short((short) (i - 128));
        }
    }

    public static Short valueOf(short value) {
        return value >= -128 && value <= 127 ? Small.BOXES[value + 128] : new Short(value);
    }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public short shortValue() { return value; }
    public boolean equals(Object other) { return other instanceof Short box && value == box.value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Short other) { return compare(value, other.value); }
    public String toString() { return toString(value); }

    public static int hashCode(short value) { return value; }
    public static int compare(short a, short b) { return a - b; }
    public static String toString(short value) { return Long.toString(value); }
    public static int toUnsignedInt(short value) { return value & 0xffff; }
    public static long toUnsignedLong(short value) { return toUnsignedInt(value); }
    public static short parseShort(String text) { return parseShort(text, 10); }
    public static Short valueOf(String text) { return parseShort(text, 10); }
    public static Short valueOf(String text, int radix) { return parseShort(text, radix); }

    public static short parseShort(String text, int radix) {
        return (short) Digits.parseNarrow(text, radix, MIN_VALUE, MAX_VALUE);
    }

    static final class Fields {
        public static final Class<?> TYPE = short[].class.getComponentType();
    }
}
