package unbar;

/** Fills the array literals that the importer has turned into bytes. */
final class Tables {
    private Tables() {}

    private static long bits(byte[] bytes, int at, int size) {
        long bits = 0;
        while (size-- > 0) bits = bits << 8 | bytes[at + size] & 0xff;
        return bits;
    }

    static void fill(byte[] table, byte[] bytes) { Native.arraycopy(bytes, 0, table, 0, bytes.length); }

    static void fill(char[] table, byte[] bytes) {
        for (int at = 0; at < bytes.length; at += 2) table[at / 2] = (char) bits(bytes, at, 2);
    }

    static void fill(short[] table, byte[] bytes) {
        for (int at = 0; at < bytes.length; at += 2) table[at / 2] = (short) bits(bytes, at, 2);
    }

    static void fill(int[] table, byte[] bytes) {
        for (int at = 0; at < bytes.length; at += 4) table[at / 4] = (int) bits(bytes, at, 4);
    }

    static void fill(long[] table, byte[] bytes) {
        for (int at = 0; at < bytes.length; at += 8) table[at / 8] = bits(bytes, at, 8);
    }

    static void fill(double[] table, byte[] bytes) {
        for (int at = 0; at < bytes.length; at += 8) table[at / 8] = Native.doubleOf(bits(bytes, at, 8));
    }
}
