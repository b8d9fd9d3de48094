package java.lang;

import java.lang.constant.Constable;
import java.lang.constant.ConstantDesc;
import unbar.Native;

public final class Double extends Number implements Constable, ConstantDesc, Comparable<Double> {
    public static final double MIN_VALUE = 0x1p-1074;
    public static final double MAX_VALUE = 0x1.fffffffffffffp1023;
    public static final int SIZE = 64;
    public static final int BYTES = 8;
    public static final double MIN_NORMAL = 0x1p-1022;
    public static final double POSITIVE_INFINITY = 1.0 / 0;
    public static final double NEGATIVE_INFINITY = -1.0 / 0;
    public static final double NaN = 0.0 / 0;

    private final double value;

    public Double(double value) { this.value = value; }
    public Double(String text) { this(parseDouble(text)); }

    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return value; }
    public boolean equals(Object other) { return other instanceof Double box && compare(value, box.value) == 0; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Double other) { return compare(value, other.value); }
    public String toString() { return toString(value); }

    public static int hashCode(double value) { return Long.hashCode(doubleToLongBits(value)); }
    public static double sum(double a, double b) { return a + b; }
    public static double min(double a, double b) { return Native.min(a, b); }
    public static double max(double a, double b) { return Native.max(a, b); }
    public static Double valueOf(double value) { return new Double(value); }
    public static Double valueOf(String text) { return parseDouble(text); }
    public static double parseDouble(String text) { return FloatParser.parse(text, false); }
    public static String toString(double value) { return Decimal.text(value, false); }
    public static boolean isNaN(double value) { return value != value; }
    public static boolean isInfinite(double value) { return Native.abs(value) == POSITIVE_INFINITY; }
    public static boolean isFinite(double value) { return Native.abs(value) < POSITIVE_INFINITY; }
    public static long doubleToRawLongBits(double value) { return Native.doubleBits(value); }
    public static double longBitsToDouble(long bits) { return Native.doubleOf(bits); }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }

    public static long doubleToLongBits(double value) {
        return isNaN(value) ? 0x7ff8000000000000L : Native.doubleBits(value);
    }

    public static int compare(double a, double b) {
        return a < b ? -1 : a > b ? 1 : Long.compare(doubleToLongBits(a), doubleToLongBits(b));
    }

    static final class Fields {
        public static final Class<?> TYPE = double[].class.getComponentType();
    }
}
