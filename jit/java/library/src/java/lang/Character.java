package java.lang;

import java.io.Serializable;
import java.lang.constant.Constable;
import unbar.Support;

public final class Character implements Constable, Serializable, Comparable<Character> {
    public static final char MIN_VALUE = 0;
    public static final char MAX_VALUE = 0xffff;
    public static final int SIZE = 16;
    public static final int BYTES = 2;
    public static final int MIN_RADIX = 2;
    public static final int MAX_RADIX = 36;

    private final char value;

    public Character(char value) { this.value = value; }

    private static final class Small {
        static final Character[] BOXES = new Character[128];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Character((char) i);
        }
    }

    public static Character valueOf(char value) {
        return value < 128 ? Small.BOXES[value] : new Character(value);
    }

    public char charValue() { return value; }
    public boolean equals(Object other) { return other instanceof Character box && value == box.value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Character other) { return compare(value, other.value); }
    public String toString() { return toString(value); }

    public static int hashCode(char value) { return value; }
    public static int compare(char a, char b) { return a - b; }
    public static String toString(char c) { return String.valueOf(c); }
    public static String toString(int codePoint) { return new String(toChars(codePoint)); }
    public static boolean isHighSurrogate(char c) { return (c & 0xfc00) == 0xd800; }
    public static boolean isLowSurrogate(char c) { return (c & 0xfc00) == 0xdc00; }
    public static boolean isSurrogate(char c) { return (c & 0xf800) == 0xd800; }
    public static int toCodePoint(char high, char low) { return 0x10000 + (high - 0xd800 << 10) + low - 0xdc00; }
    public static int charCount(int codePoint) { return codePoint < 0x10000 ? 1 : 2; }
    public static boolean isISOControl(char c) { return c < ' ' || c >= 0x7f && c <= 0x9f; }

    public static char[] toChars(int codePoint) {
        if (codePoint < 0 || codePoint > 0x10ffff) {
            throw new IllegalArgumentException(
                    "Not a valid Unicode code point: 0x" + Integer.toHexString(codePoint).toUpperCase());
        }
        if (codePoint < 0x10000) return new char[] {(char) codePoint};
        return new char[] {(char) (0xd800 + (codePoint - 0x10000 >> 10)), (char) (0xdc00 + (codePoint & 0x3ff))};
    }

    /** The library has no Unicode tables, so it classifies only Latin-1. */
    private static int latin1(int c) {
        if (c > 0xff) throw Support.unsupported("the category or case of U+" + Integer.toHexString(c));
        return c;
    }

    public static boolean isDigit(char c) { return isDigit((int) c); }
    public static boolean isLetter(char c) { return isLetter((int) c); }
    public static boolean isLetterOrDigit(char c) { return isLetterOrDigit((int) c); }
    public static boolean isUpperCase(char c) { return isUpperCase((int) c); }
    public static boolean isLowerCase(char c) { return isLowerCase((int) c); }
    public static boolean isWhitespace(char c) { return isWhitespace((int) c); }
    public static char toUpperCase(char c) { return (char) toUpperCase((int) c); }
    public static char toLowerCase(char c) { return (char) toLowerCase((int) c); }
    public static int digit(char c, int radix) { return digit((int) c, radix); }

    public static boolean isDigit(int c) { return latin1(c) >= '0' && c <= '9'; }
    public static boolean isLetter(int c) { return isUpperCase(c) || isLowerCase(c); }
    public static boolean isAlphabetic(int c) { return isLetter(c); }
    public static boolean isLetterOrDigit(int c) { return isLetter(c) || isDigit(c); }

    public static boolean isUpperCase(int c) {
        return latin1(c) >= 'A' && c <= 'Z' || c >= 0xc0 && c <= 0xde && c != 0xd7;
    }

    public static int toLowerCase(int c) { return isUpperCase(c) ? c + 32 : c; }

    public static boolean isLowerCase(int c) {
        return latin1(c) >= 'a' && c <= 'z' || c >= 0xdf && c != 0xf7 || c == 0xaa || c == 0xb5 || c == 0xba;
    }

    public static int toUpperCase(int c) {
        if (isLowerCase(c) && isUpperCase(c - 32)) return c - 32;
        return c == 0xb5 ? 0x39c : c == 0xff ? 0x178 : c;
    }

    public static boolean isWhitespace(int c) {
        if (c <= ' ') return c >= 0x1c || c >= '\t' && c <= '\r';
        if (c >= 0x2000 && c <= 0x200a) return c != 0x2007;
        return c == 0x1680 || c == 0x2028 || c == 0x2029 || c == 0x205f || c == 0x3000;
    }

    public static int digit(int c, int radix) {
        int lower = c | 32;
        int digit = isDigit(c) ? c - '0' : lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : -1;
        return Digits.isRadix(radix) && digit < radix ? digit : -1;
    }

    public static char forDigit(int digit, int radix) {
        return Digits.isRadix(radix) && digit >= 0 && digit < radix ? Digits.symbol(digit) : 0;
    }

    public static int getNumericValue(char c) {
        return switch (c) {
            case 0xb9 -> 1;
            case 0xb2 -> 2;
            case 0xb3 -> 3;
            case 0xbc, 0xbd, 0xbe -> -2;
            default -> digit(c, MAX_RADIX);
        };
    }

    static final class Fields {
        public static final Class<?> TYPE = char[].class.getComponentType();
    }
}
