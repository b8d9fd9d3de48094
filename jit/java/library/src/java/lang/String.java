package java.lang;

import java.io.Serializable;
import java.lang.constant.Constable;
import java.lang.constant.ConstantDesc;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import unbar.Native;
import unbar.Support;
import unbar.Utf8;

public final class String implements Constable, ConstantDesc, Serializable, Comparable<String>, CharSequence {
    /** Never written after construction, so strings may share it. */
    final char[] chars;
    private int hash;

    private String(char[] chars, int hash) {
        this.chars = chars;
        this.hash = hash;
    }

    public String() { chars = new char[0]; }
    public String(String other) { chars = other.chars; }
    public String(StringBuilder text) { this(text.toString()); }
    public String(StringBuffer text) { this(text.toString()); }
    public String(char[] chars) { this.chars = chars.clone(); }
    public String(byte[] bytes) { this(bytes, 0, bytes.length); }
    public String(byte[] bytes, Charset charset) { this(bytes, 0, bytes.length, charset); }
    public String(byte[] bytes, String charset) { this(bytes, named(charset)); }
    public String(byte[] bytes, int from, int count, String charset) { this(bytes, from, count, named(charset)); }

    public String(char[] chars, int from, int count) {
        checkCount(from, count, chars.length);
        this.chars = slice(chars, from, from + count).chars;
    }

    public String(byte[] bytes, int from, int count) {
        checkCount(from, count, bytes.length);
        chars = Utf8.decode(bytes, from, from + count);
    }

    public String(byte[] bytes, int from, int count, Charset charset) {
        Objects.requireNonNull(charset);
        checkCount(from, count, bytes.length);
        chars = charset.charsOf(bytes, from, from + count);
    }

    private static Charset named(String charset) { return Charset.forName(Objects.requireNonNull(charset)); }

    /** A string that takes over the array. Not in the JDK. */
    public static String owning(char[] chars) { return new String(chars, 0); }

    /** Not in the JDK. A character takes two bytes if `shift` is 1, and otherwise one. */
    public static String ofLiteral(byte[] bytes, int shift) {
        char[] chars = new char[bytes.length >> shift];
        for (int i = 0; i < bytes.length; i++) chars[i >> shift] |= (bytes[i] & 0xff) << 8 * (i & shift);
        return owning(chars);
    }

    static String slice(char[] chars, int from, int to) {
        char[] part = new char[to - from];
        Native.arraycopy(chars, from, part, 0, part.length);
        return owning(part);
    }

    /** What `charAt` gives, which for a program's own class need not be what `toString` does. */
    static String contentOf(CharSequence text) {
        if (text == null || text instanceof String || text instanceof AbstractStringBuilder) return valueOf(text);
        char[] chars = new char[text.length()];
        for (int i = 0; i < chars.length; i++) chars[i] = text.charAt(i);
        return owning(chars);
    }

    static void checkIndex(int index, int length) {
        if (index < 0 || index >= length) throw new StringIndexOutOfBoundsException(Support.outOfBounds(index, length));
    }

    static void checkRange(int from, int to, int length) {
        if (from < 0 || from > to || to > length) {
            throw new StringIndexOutOfBoundsException(
                    "Range [" + from + ", " + to + ") out of bounds for length " + length);
        }
    }

    private static void checkCount(int from, int count, int length) {
        if ((from | count) < 0 || count > length - from) {
            throw new StringIndexOutOfBoundsException(
                    "Range [" + from + ", " + from + " + " + count + ") out of bounds for length " + length);
        }
    }

    public static String valueOf(Object value) { return value == null ? "null" : value.toString(); }
    public static String valueOf(boolean value) { return value ? "true" : "false"; }
    public static String valueOf(char value) { return owning(new char[] {value}); }
    public static String valueOf(int value) { return Integer.toString(value); }
    public static String valueOf(long value) { return Long.toString(value); }
    public static String valueOf(float value) { return Float.toString(value); }
    public static String valueOf(double value) { return Double.toString(value); }
    public static String valueOf(char[] chars) { return new String(chars); }
    public static String valueOf(char[] chars, int from, int count) { return new String(chars, from, count); }
    public static String copyValueOf(char[] chars) { return new String(chars); }
    public static String format(String format, Object... values) { return Format.apply(format, values, null); }
    public static String format(Locale locale, String format, Object... values) { return format(format, values); }

    /** As `format`, but hands over the text so far if an argument does not fit, as printf prints it. Not in the JDK. */
    public static String formatFor(Consumer<String> partial, String format, Object[] values) {
        return Format.apply(format, values, partial);
    }

    public static String join(CharSequence separator, CharSequence... parts) {
        return join(separator, Arrays.asList(parts));
    }

    public static String join(CharSequence separator, Iterable<? extends CharSequence> parts) {
        StringJoiner text = new StringJoiner(separator);
        for (CharSequence part : parts) text.add(part);
        return text.toString();
    }

    public int length() { return chars.length; }
    public boolean isEmpty() { return chars.length == 0; }
    public boolean isBlank() { return stripLeading().isEmpty(); }
    public String toString() { return this; }
    public String intern() { return Support.intern(this); }
    public String formatted(Object... values) { return format(this, values); }
    public char[] toCharArray() { return chars.clone(); }
    public byte[] getBytes() { return Utf8.encode(this); }
    public byte[] getBytes(Charset charset) { return charset.bytesOf(this); }
    public byte[] getBytes(String charset) { return getBytes(named(charset)); }

    public char charAt(int index) {
        checkIndex(index, chars.length);
        return chars[index];
    }

    public int codePointAt(int index) {
        char c = charAt(index);
        boolean paired = Character.isHighSurrogate(c)
                && index + 1 < chars.length && Character.isLowSurrogate(chars[index + 1]);
        return paired ? Character.toCodePoint(c, chars[index + 1]) : c;
    }

    public void getChars(int from, int to, char[] target, int at) {
        checkRange(from, to, chars.length);
        checkCount(at, to - from, target.length);
        Native.arraycopy(chars, from, target, at, to - from);
    }

    // Comparison

    public int hashCode() {
        int sum = hash;
        if (sum == 0) {
            for (char c : chars) sum = 31 * sum + c;
            hash = sum;
        }
        return sum;
    }

    public boolean equals(Object other) {
        return this == other || other instanceof String text && Arrays.equals(chars, text.chars);
    }

    public int compareTo(String other) {
        int common = Math.min(chars.length, other.chars.length);
        for (int i = 0; i < common; i++) if (chars[i] != other.chars[i]) return chars[i] - other.chars[i];
        return chars.length - other.chars.length;
    }

    public int compareToIgnoreCase(String other) {
        int common = Math.min(chars.length, other.chars.length);
        for (int i = 0; i < common; i++) {
            if (chars[i] == other.chars[i]) continue;
            int difference = folded(chars[i]) - folded(other.chars[i]);
            if (difference != 0) return difference;
        }
        return chars.length - other.chars.length;
    }

    /** The micro sign is the one Latin-1 letter whose upper case leads back to another letter. */
    private static char folded(char c) { return c == 0xb5 ? 0x3bc : Character.toLowerCase(c); }

    public boolean equalsIgnoreCase(String other) {
        return other != null && chars.length == other.chars.length && compareToIgnoreCase(other) == 0;
    }

    public boolean contentEquals(CharSequence other) { return equals(contentOf(Objects.requireNonNull(other))); }
    public boolean contentEquals(StringBuffer other) { return equals(other.toString()); }
    public boolean startsWith(String prefix) { return startsWith(prefix, 0); }
    public boolean endsWith(String suffix) { return startsWith(suffix, chars.length - suffix.chars.length); }
    public boolean startsWith(String prefix, int at) { return regionMatches(at, prefix, 0, prefix.chars.length); }

    public boolean regionMatches(int at, String other, int otherAt, int count) {
        if (at < 0 || otherAt < 0 || count > chars.length - at || count > other.chars.length - otherAt) return false;
        for (int i = 0; i < count; i++) if (chars[at + i] != other.chars[otherAt + i]) return false;
        return true;
    }

    // Search

    public boolean contains(CharSequence part) { return indexOf(part.toString()) >= 0; }
    public boolean matches(String regex) { return new Separator(regex).matches(this); }
    public int indexOf(int c) { return indexOf(c, 0); }
    public int indexOf(String part) { return indexOf(part, 0); }
    public int lastIndexOf(int c) { return lastIndexOf(c, chars.length); }
    public int lastIndexOf(String part) { return lastIndexOf(part, chars.length); }

    private boolean hasAt(int index, int c) { return c < 0x10000 ? chars[index] == c : codePointAt(index) == c; }

    public int indexOf(int c, int from) {
        for (int i = Math.max(from, 0); i < chars.length; i++) if (hasAt(i, c)) return i;
        return -1;
    }

    public int lastIndexOf(int c, int from) {
        for (int i = Math.min(from, chars.length - 1); i >= 0; i--) if (hasAt(i, c)) return i;
        return -1;
    }

    public int indexOf(String part, int from) { return search(chars, chars.length, part.chars, from); }
    public int lastIndexOf(String part, int from) { return searchBack(chars, chars.length, part.chars, from); }

    static int search(char[] text, int length, char[] part, int from) {
        int last = length - part.length;
        for (int i = Math.min(Math.max(from, 0), length); i <= last; i++) if (occursAt(text, i, part)) return i;
        return -1;
    }

    static int searchBack(char[] text, int length, char[] part, int from) {
        for (int i = Math.min(from, length - part.length); i >= 0; i--) if (occursAt(text, i, part)) return i;
        return -1;
    }

    private static boolean occursAt(char[] text, int at, char[] part) {
        for (int i = 0; i < part.length; i++) if (text[at + i] != part[i]) return false;
        return true;
    }

    // New strings. As in the JDK, an operation that changes nothing returns this one.

    public String substring(int from) { return substring(from, chars.length); }
    public CharSequence subSequence(int from, int to) { return substring(from, to); }
    public String strip() { return stripLeading().stripTrailing(); }
    public String[] split(String regex) { return split(regex, 0); }
    public String[] split(String regex, int limit) { return new Separator(regex).split(this, limit); }
    public String toLowerCase(Locale locale) { return toLowerCase(); }
    public String toUpperCase(Locale locale) { return toUpperCase(); }

    public String substring(int from, int to) {
        checkRange(from, to, chars.length);
        return to - from == chars.length ? this : from == to ? "" : slice(chars, from, to);
    }

    public String concat(String other) {
        if (other.isEmpty()) return this;
        char[] both = Arrays.copyOf(chars, chars.length + other.chars.length);
        Native.arraycopy(other.chars, 0, both, chars.length, other.chars.length);
        return owning(both);
    }

    public String repeat(int times) {
        if (times < 0) throw new IllegalArgumentException("count is negative: " + times);
        if (times == 1) return this;
        if (times == 0 || isEmpty()) return "";
        char[] all = new char[Math.multiplyExact(chars.length, times)];
        for (int at = 0; at < all.length; at += chars.length) Native.arraycopy(chars, 0, all, at, chars.length);
        return owning(all);
    }

    public String trim() {
        int from = 0;
        int to = chars.length;
        while (from < to && chars[from] <= ' ') from++;
        while (from < to && chars[to - 1] <= ' ') to--;
        return substring(from, to);
    }

    public String stripLeading() {
        int from = 0;
        while (from < chars.length && Character.isWhitespace(chars[from])) from++;
        return substring(from);
    }

    public String stripTrailing() {
        int to = chars.length;
        while (to > 0 && Character.isWhitespace(chars[to - 1])) to--;
        return substring(0, to);
    }

    public String replace(char old, char replacement) { return map(c -> c == old ? replacement : c); }
    public String toLowerCase() { return map(Character::toLowerCase); }
    public String toUpperCase() { return replace("\u00df", "SS").map(Character::toUpperCase); }

    private String map(IntUnaryOperator change) {
        char[] changed = new char[chars.length];
        for (int i = 0; i < chars.length; i++) changed[i] = (char) change.applyAsInt(chars[i]);
        return Arrays.equals(chars, changed) ? this : owning(changed);
    }

    public String replace(CharSequence old, CharSequence replacement) {
        String part = old.toString();
        String substitute = replacement.toString();
        if (!contains(part)) return this;
        StringBuilder text = new StringBuilder();
        for (int i = 0; i <= chars.length; ) {
            boolean found = startsWith(part, i);
            if (found) text.append(substitute);
            if (found && !part.isEmpty()) i += part.length();
            else if (i++ < chars.length) text.append(chars[i - 1]);
        }
        return text.toString();
    }

    public String replaceAll(String regex, String replacement) {
        return new Separator(regex).replace(this, replacement, 0);
    }

    public String replaceFirst(String regex, String replacement) {
        return new Separator(regex).replace(this, replacement, 2);
    }

    static final class Fields {
        public static final Comparator<String> CASE_INSENSITIVE_ORDER = new Caseless();
    }

    private static final class Caseless implements Comparator<String>, Serializable {
        public int compare(String a, String b) { return a.compareToIgnoreCase(b); }
    }
}
