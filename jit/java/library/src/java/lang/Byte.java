package java.lang;

import java.lang.constant.Constable;

public final class Byte extends Number implements Constable, Comparable<Byte> {
    public static final byte MIN_VALUE = -128;
    public static final byte MAX_VALUE = 127;
    public static final int SIZE = 8;
    public static final int BYTES = 1;

    private final byte value;

    public Byte(byte value) { this.value = value; }
    public Byte(String text) { this(parseByte(text)); }

    private static final class Small {
        static final Byte[] BOXES = new Byte[256];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Byte((byte) (i - 128));
        }
    }

    public static Byte valueOf(byte value) {
        return Small.BOXES[value + 128];
    }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public byte byteValue() { return value; }
    public boolean equals(Object other) { return other instanceof Byte box && value == box.value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Byte other) { return compare(value, other.value); }
    public String toString() { return toString(value); }

    public static int hashCode(byte value) { return value; }
    public static int compare(byte a, byte b) { return a - b; }
    public static String toString(byte value) { return Long.toString(value); }
    public static int toUnsignedInt(byte value) { return value & 0xff; }
    public static long toUnsignedLong(byte value) { return toUnsignedInt(value); }
    public static byte parseByte(String text) { return parseByte(text, 10); }
    public static Byte valueOf(String text) { return parseByte(text, 10); }
    public static Byte valueOf(String text, int radix) { return parseByte(text, radix); }

    public static byte parseByte(String text, int radix) {
        return (byte) Digits.parseNarrow(text, radix, MIN_VALUE, MAX_VALUE);
    }

    static final class Fields {
        public static final Class<?> TYPE = byte[].class.getComponentType();
    }
}
