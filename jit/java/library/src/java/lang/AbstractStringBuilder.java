package java.lang;

import java.util.Arrays;
import java.util.Objects;
import unbar.Native;

/** The buffer behind StringBuilder and StringBuffer. */
abstract class AbstractStringBuilder implements Appendable, CharSequence {
    private char[] chars;
    private int length;

    AbstractStringBuilder(int capacity) { chars = new char[capacity]; }

    public int length() { return length; }
    public int capacity() { return chars.length; }
    public String toString() { return String.slice(chars, 0, length); }
    public String substring(int from) { return substring(from, length); }
    public CharSequence subSequence(int from, int to) { return substring(from, to); }
    public int indexOf(String part) { return indexOf(part, 0); }
    public int lastIndexOf(String part) { return lastIndexOf(part, Integer.MAX_VALUE); }
    public int indexOf(String part, int from) { return String.search(chars, length, part.chars, from); }
    public int lastIndexOf(String part, int from) { return String.searchBack(chars, length, part.chars, from); }

    public void getChars(int from, int to, char[] target, int at) {
        String part = substring(from, to);
        Objects.checkFromToIndex(at, at + part.length(), target.length);
        part.getChars(0, part.length(), target, at);
    }

    public void ensureCapacity(int least) {
        if (least > chars.length) grow(least);
    }

    private void grow(int least) { chars = Arrays.copyOf(chars, Math.max(least, 2 * chars.length + 2)); }

    private void checkIndex(int index) { String.checkIndex(index, length); }

    public char charAt(int index) {
        checkIndex(index);
        return chars[index];
    }

    public void setCharAt(int index, char c) {
        checkIndex(index);
        chars[index] = c;
    }

    public void setLength(int wanted) {
        if (wanted < 0) throw new StringIndexOutOfBoundsException(wanted);
        while (length < wanted) add('\0');
        length = wanted;
    }

    public String substring(int from, int to) {
        String.checkRange(from, to, length);
        return String.slice(chars, from, to);
    }

    /** Lengthens the text by `count` characters, and returns where they start. */
    private int extend(int count) {
        int at = length;
        if (count > chars.length - at) grow(at + count);
        length = at + count;
        return at;
    }

    final void add(char c) {
        int at = extend(1);
        chars[at] = c;
    }

    final void add(String text) {
        char[] source = (text == null ? "null" : text).chars;
        int at = extend(source.length);
        Native.arraycopy(source, 0, chars, at, source.length);
    }

    final void add(long number) {
        extend(Digits.length(number, 10));
        Digits.write(number, 10, chars, length);
    }

    final void add(char[] source, int from, int count) {
        Objects.checkFromToIndex(from, from + count, source.length);
        int at = extend(count);
        Native.arraycopy(source, from, chars, at, count);
    }

    final void add(CharSequence text, int from, int to) {
        if (text == null) text = "null";
        Objects.checkFromToIndex(from, to, text.length());
        for (int i = from; i < to; i++) add(text.charAt(i));
    }

    static String repeated(int codePoint, int times) {
        return (times > 0 ? Character.toString(codePoint) : "").repeat(times);
    }

    final void addAt(int at, String text) {
        String.checkRange(at, length, length);
        splice(at, at, text == null ? "null" : text);
    }

    final void removeAt(int index) {
        checkIndex(index);
        splice(index, index + 1, "");
    }

    final void splice(int from, int to, String text) {
        to = Math.min(to, length);
        String.checkRange(from, to, length);
        int tail = length - to;
        extend(text.length() - (to - from));
        Native.arraycopy(chars, to, chars, from + text.length(), tail);
        Native.arraycopy(text.chars, 0, chars, from, text.length());
    }

    final void flip() {
        for (int i = 0, j = length - 1; i < j; i++, j--) swap(i, j);
        for (int i = 1; i < length; i++) {
            if (Character.isLowSurrogate(chars[i - 1]) && Character.isHighSurrogate(chars[i])) swap(i - 1, i++);
        }
    }

    private void swap(int i, int j) {
        char held = chars[i];
        chars[i] = chars[j];
        chars[j] = held;
    }
}
