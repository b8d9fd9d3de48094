package unbar;

import java.util.Arrays;

public final class Utf8 {
    private Utf8() {}

    /** Decodes the well-formed text of a class file, which has each UTF-16 unit in one to three bytes. */
    public static String decodeModified(byte[] bytes) {
        int length = 0;
        for (byte b : bytes) if ((b & 0xc0) != 0x80) length++;
        char[] chars = new char[length];
        int at = -1;
        for (byte b : bytes) {
            if ((b & 0xc0) == 0x80) chars[at] = (char) (chars[at] << 6 | b & 0x3f);
            else chars[++at] = (char) (b >= 0 ? b : b & 0x1f);
        }
        return String.owning(chars);
    }

    public static String decode(byte[] bytes) { return String.owning(decode(bytes, 0, bytes.length)); }

    /** Decodes standard UTF-8. Every program reaches this, so it calls little else. */
    public static char[] decode(byte[] bytes, int from, int to) {
        char[] chars = new char[to - from];
        int length = 0;
        while (from < to) {
            int lead = bytes[from++];
            int more = lead >= 0 ? 0 : Integer.numberOfLeadingZeros(~lead) - 25;
            int c = more == 0 ? lead : lead & 0x3f >> more;
            int seen = 0;
            for (; seen < more && from < to && isContinuation(bytes[from]); seen++) c = c << 6 | bytes[from++] & 0x3f;
            boolean isScalar = c >= 0 && c <= 0x10ffff && (c < 0xd800 || c > 0xdfff);
            if (!isScalar || seen != more || width(c) != more + 1) throw Support.unsupported("malformed UTF-8");
            if (c >= 0x10000) chars[length++] = (char) (0xd800 + (c - 0x10000 >> 10));
            chars[length++] = (char) (c < 0x10000 ? c : 0xdc00 + (c & 0x3ff));
        }
        return Arrays.copyOf(chars, length);
    }

    /** Encodes as standard UTF-8, with `?` for an unpaired surrogate. */
    public static byte[] encode(String text) {
        int length = 0;
        for (int i = 0; i < text.length(); i += Character.charCount(scalar(text, i))) length += width(scalar(text, i));
        byte[] bytes = new byte[length];
        for (int i = 0, at = 0; at < length; ) {
            int c = scalar(text, i);
            int more = width(c) - 1;
            bytes[at++] = (byte) (more == 0 ? c : 0xff80 >> more | c >> 6 * more);
            while (more-- > 0) bytes[at++] = (byte) (0x80 | c >> 6 * more & 0x3f);
            i += Character.charCount(c);
        }
        return bytes;
    }

    private static int scalar(String text, int index) {
        int c = text.codePointAt(index);
        return c >= 0xd800 && c <= 0xdfff ? '?' : c;
    }

    private static int width(int c) { return c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4; }
    private static boolean isContinuation(byte b) { return (b & 0xc0) == 0x80; }
}
