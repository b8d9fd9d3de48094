package java.lang;

import java.io.Serializable;
import java.util.Objects;

public final class StringBuffer extends AbstractStringBuilder implements Serializable, Comparable<StringBuffer> {
    public StringBuffer() { super(16); }
    public StringBuffer(int capacity) { super(capacity); }
    public StringBuffer(CharSequence text) { this(String.contentOf(Objects.requireNonNull(text))); }

    public StringBuffer(String text) {
        super(text.length() + 16);
        add(text);
    }

    public synchronized StringBuffer append(String value) { add(value); return this; }
    public synchronized StringBuffer append(char value) { add(value); return this; }
    public synchronized StringBuffer append(int value) { add(value); return this; }
    public synchronized StringBuffer append(long value) { add(value); return this; }
    public synchronized StringBuffer append(char[] value) { add(value, 0, value.length); return this; }
    public synchronized StringBuffer append(Object value) { return append(String.valueOf(value)); }
    public synchronized StringBuffer append(CharSequence value) { return append(String.contentOf(value)); }
    public synchronized StringBuffer append(StringBuffer value) { return append(String.valueOf(value)); }
    public StringBuffer append(boolean value) { return append(String.valueOf(value)); }
    public StringBuffer append(float value) { return append(String.valueOf(value)); }
    public StringBuffer append(double value) { return append(String.valueOf(value)); }
    public synchronized StringBuffer append(char[] chars, int from, int count) { add(chars, from, count); return this; }
    public synchronized StringBuffer append(CharSequence text, int from, int to) { add(text, from, to); return this; }
    public StringBuffer appendCodePoint(int codePoint) { return append(Character.toChars(codePoint)); }

    public synchronized StringBuffer insert(int at, String value) { addAt(at, value); return this; }
    public synchronized StringBuffer insert(int at, Object value) { return insert(at, String.valueOf(value)); }
    public synchronized StringBuffer insert(int at, CharSequence value) { return insert(at, String.contentOf(value)); }
    public StringBuffer insert(int at, char[] value) { return insert(at, String.valueOf(value)); }
    public StringBuffer insert(int at, boolean value) { return insert(at, String.valueOf(value)); }
    public StringBuffer insert(int at, char value) { return insert(at, String.valueOf(value)); }
    public StringBuffer insert(int at, int value) { return insert(at, String.valueOf(value)); }
    public StringBuffer insert(int at, long value) { return insert(at, String.valueOf(value)); }
    public StringBuffer insert(int at, float value) { return insert(at, String.valueOf(value)); }
    public StringBuffer insert(int at, double value) { return insert(at, String.valueOf(value)); }

    public synchronized StringBuffer replace(int from, int to, String text) { splice(from, to, text); return this; }
    public synchronized StringBuffer delete(int from, int to) { splice(from, to, ""); return this; }
    public synchronized StringBuffer deleteCharAt(int index) { removeAt(index); return this; }
    public synchronized StringBuffer reverse() { flip(); return this; }
    public StringBuffer repeat(CharSequence text, int times) { return append(String.contentOf(text).repeat(times)); }
    public StringBuffer repeat(int codePoint, int times) { return append(repeated(codePoint, times)); }
    public synchronized int compareTo(StringBuffer other) { return toString().compareTo(other.toString()); }

    public synchronized int length() { return super.length(); }
    public synchronized int indexOf(String part, int from) { return super.indexOf(part, from); }
    public synchronized int lastIndexOf(String part, int from) { return super.lastIndexOf(part, from); }
    public synchronized int capacity() { return super.capacity(); }
    public synchronized char charAt(int index) { return super.charAt(index); }
    public synchronized void setCharAt(int index, char c) { super.setCharAt(index, c); }
    public synchronized void setLength(int length) { super.setLength(length); }
    public synchronized void ensureCapacity(int least) { super.ensureCapacity(least); }
    public synchronized String substring(int from) { return super.substring(from); }
    public synchronized String substring(int from, int to) { return super.substring(from, to); }
    public synchronized String toString() { return super.toString(); }
}
