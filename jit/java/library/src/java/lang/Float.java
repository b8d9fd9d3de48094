package java.lang;

import java.lang.constant.Constable;
import java.lang.constant.ConstantDesc;
import unbar.Native;

public final class Float extends Number implements Constable, ConstantDesc, Comparable<Float> {
    public static final float MIN_VALUE = 0x1p-149f;
    public static final float MAX_VALUE = 0x1.fffffep127f;
    public static final int SIZE = 32;
    public static final int BYTES = 4;
    public static final float MIN_NORMAL = 0x1p-126f;
    public static final float POSITIVE_INFINITY = 1.0f / 0;
    public static final float NEGATIVE_INFINITY = -1.0f / 0;
    public static final float NaN = 0.0f / 0;

    private final float value;

    public Float(float value) { this.value = value; }
    public Float(double value) { this((float) value); }
    public Float(String text) { this(parseFloat(text)); }

    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public boolean equals(Object other) { return other instanceof Float box && compare(value, box.value) == 0; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Float other) { return compare(value, other.value); }
    public String toString() { return toString(value); }

    public static int hashCode(float value) { return Integer.hashCode(floatToIntBits(value)); }
    public static float sum(float a, float b) { return a + b; }
    public static float min(float a, float b) { return Native.min(a, b); }
    public static float max(float a, float b) { return Native.max(a, b); }
    public static Float valueOf(float value) { return new Float(value); }
    public static Float valueOf(String text) { return parseFloat(text); }
    public static float parseFloat(String text) { return (float) FloatParser.parse(text, true); }
    public static String toString(float value) { return Decimal.text(value, true); }
    public static boolean isNaN(float value) { return value != value; }
    public static boolean isInfinite(float value) { return Native.abs(value) == POSITIVE_INFINITY; }
    public static boolean isFinite(float value) { return Native.abs(value) < POSITIVE_INFINITY; }
    public static int floatToRawIntBits(float value) { return Native.floatBits(value); }
    public static float intBitsToFloat(int bits) { return Native.floatOf(bits); }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }

    public static int floatToIntBits(float value) {
        return isNaN(value) ? 0x7fc00000 : Native.floatBits(value);
    }

    public static int compare(float a, float b) {
        return a < b ? -1 : a > b ? 1 : Integer.compare(floatToIntBits(a), floatToIntBits(b));
    }

    static final class Fields {
        public static final Class<?> TYPE = float[].class.getComponentType();
    }
}
