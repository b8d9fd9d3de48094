package java.nio.charset;

import java.util.Arrays;
import unbar.Support;
import unbar.Utf8;

/** UTF-8, or a charset whose bytes are the first 128 or 256 characters. */
public final class Charset implements Comparable<Charset> {
    private final String name;
    /** The number of characters, or zero for UTF-8. */
    private final int limit;

    Charset(String name, int limit) {
        this.name = name;
        this.limit = limit;
    }

    public static Charset defaultCharset() { return StandardCharsets.UTF_8; }

    public static Charset forName(String name) {
        if (name == null) throw new IllegalArgumentException("Null charset name");
        return switch (name.toUpperCase()) {
            case "UTF-8", "UTF8" -> StandardCharsets.UTF_8;
            case "US-ASCII", "ASCII" -> StandardCharsets.US_ASCII;
            case "ISO-8859-1", "ISO8859_1", "LATIN1" -> StandardCharsets.ISO_8859_1;
            default -> throw Support.unsupported("the charset " + name);
        };
    }

    public String name() { return name; }
    public String displayName() { return name; }
    public String toString() { return name; }
    public int hashCode() { return name.hashCode(); }
    public int compareTo(Charset other) { return name.compareToIgnoreCase(other.name); }

    /** Encodes, with `?` for each character that the charset lacks. Not in the JDK. */
    public byte[] bytesOf(String text) {
        if (limit == 0) return Utf8.encode(text);
        byte[] bytes = new byte[text.length()];
        int count = 0;
        for (int i = 0, c; i < text.length(); i += Character.charCount(c)) {
            c = text.codePointAt(i);
            bytes[count++] = (byte) (c < limit ? c : '?');
        }
        return Arrays.copyOf(bytes, count);
    }

    /** Decodes a range that is known to be valid. Not in the JDK. */
    public char[] charsOf(byte[] bytes, int from, int to) {
        if (limit == 0) return Utf8.decode(bytes, from, to);
        char[] chars = new char[to - from];
        for (int i = from; i < to; i++) chars[i - from] = (char) ((bytes[i] & 0xff) < limit ? bytes[i] & 0xff : 0xfffd);
        return chars;
    }
}
