package java.lang;

import java.io.Serializable;
import java.util.Objects;

public final class StringBuilder extends AbstractStringBuilder implements Serializable, Comparable<StringBuilder> {
    public StringBuilder() { super(16); }
    public StringBuilder(int capacity) { super(capacity); }
    public StringBuilder(CharSequence text) { this(String.contentOf(Objects.requireNonNull(text))); }

    public StringBuilder(String text) {
        super(text.length() + 16);
        add(text);
    }

    public StringBuilder append(String value) { add(value); return this; }
    public StringBuilder append(char value) { add(value); return this; }
    public StringBuilder append(int value) { add(value); return this; }
    public StringBuilder append(long value) { add(value); return this; }
    public StringBuilder append(char[] value) { add(value, 0, value.length); return this; }
    public StringBuilder append(Object value) { return append(String.valueOf(value)); }
    public StringBuilder append(CharSequence value) { return append(String.contentOf(value)); }
    public StringBuilder append(StringBuffer value) { return append(String.valueOf(value)); }
    public StringBuilder append(boolean value) { return append(String.valueOf(value)); }
    public StringBuilder append(float value) { return append(String.valueOf(value)); }
    public StringBuilder append(double value) { return append(String.valueOf(value)); }
    public StringBuilder append(char[] chars, int from, int count) { add(chars, from, count); return this; }
    public StringBuilder append(CharSequence text, int from, int to) { add(text, from, to); return this; }
    public StringBuilder appendCodePoint(int codePoint) { return append(Character.toChars(codePoint)); }

    public StringBuilder insert(int at, String value) { addAt(at, value); return this; }
    public StringBuilder insert(int at, Object value) { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, CharSequence value) { return insert(at, String.contentOf(value)); }
    public StringBuilder insert(int at, char[] value) { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, boolean value) { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, char value) { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, int value) { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, long value) { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, float value) { return insert(at, String.valueOf(value)); }
    public StringBuilder insert(int at, double value) { return insert(at, String.valueOf(value)); }

    public StringBuilder replace(int from, int to, String text) { splice(from, to, text); return this; }
    public StringBuilder delete(int from, int to) { splice(from, to, ""); return this; }
    public StringBuilder deleteCharAt(int index) { removeAt(index); return this; }
    public StringBuilder reverse() { flip(); return this; }
    public StringBuilder repeat(CharSequence text, int times) { return append(String.contentOf(text).repeat(times)); }
    public StringBuilder repeat(int codePoint, int times) { return append(repeated(codePoint, times)); }
    public int compareTo(StringBuilder other) { return toString().compareTo(other.toString()); }
    public String toString() { return super.toString(); }
}
