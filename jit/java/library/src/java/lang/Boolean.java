package java.lang;

import java.io.Serializable;
import java.lang.constant.Constable;

public final class Boolean implements Constable, Serializable, Comparable<Boolean> {
    public static final Boolean TRUE = new Boolean(true);
    public static final Boolean FALSE = new Boolean(false);

    private final boolean value;

    public Boolean(boolean value) { this.value = value; }
    public Boolean(String text) { this(parseBoolean(text)); }

    public boolean booleanValue() { return value; }
    public boolean equals(Object other) { return other instanceof Boolean box && value == box.value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Boolean other) { return compare(value, other.value); }
    public String toString() { return toString(value); }

    public static int hashCode(boolean value) { return value ? 1231 : 1237; }
    public static int compare(boolean a, boolean b) { return a == b ? 0 : a ? 1 : -1; }
    public static Boolean valueOf(boolean value) { return value ? TRUE : FALSE; }
    public static Boolean valueOf(String text) { return parseBoolean(text); }
    public static boolean parseBoolean(String text) { return "true".equalsIgnoreCase(text); }
    public static String toString(boolean value) { return String.valueOf(value); }
    public static boolean logicalAnd(boolean a, boolean b) { return a && b; }
    public static boolean logicalOr(boolean a, boolean b) { return a || b; }
    public static boolean logicalXor(boolean a, boolean b) { return a != b; }

    public static boolean getBoolean(String key) {
        return key != null && !key.isEmpty() && parseBoolean(System.getProperty(key));
    }

    static final class Fields {
        public static final Class<?> TYPE = boolean[].class.getComponentType();
    }
}
