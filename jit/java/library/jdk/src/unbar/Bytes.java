package unbar;

/** Numbers in an array of bytes, lowest byte first. There are no loops, since a buffer does this for each element. */
public final class Bytes {
    private Bytes() {}

    public static int get2(byte[] bytes, int at) { return bytes[at] & 0xff | (bytes[at + 1] & 0xff) << 8; }
    public static int get4(byte[] bytes, int at) { return get2(bytes, at) | get2(bytes, at + 2) << 16; }
    public static long get8(byte[] bytes, int at) { return get4(bytes, at) & 0xffffffffL | (long) get4(bytes, at + 4) << 32; }

    public static void put2(byte[] bytes, int at, int bits) {
        bytes[at] = (byte) bits;
        bytes[at + 1] = (byte) (bits >> 8);
    }

    public static void put4(byte[] bytes, int at, int bits) {
        put2(bytes, at, bits);
        put2(bytes, at + 2, bits >> 16);
    }

    public static void put8(byte[] bytes, int at, long bits) {
        put4(bytes, at, (int) bits);
        put4(bytes, at + 4, (int) (bits >> 32));
    }

    /** The size is 1, 2, 4 or 8, and only that many low bytes of the result count. */
    static long get(byte[] bytes, int at, int size) {
        return size == 8 ? get8(bytes, at) : size == 4 ? get4(bytes, at) : size == 2 ? get2(bytes, at) : bytes[at];
    }

    static void put(byte[] bytes, int at, int size, long bits) {
        if (size == 8) put8(bytes, at, bits);
        else if (size == 4) put4(bytes, at, (int) bits);
        else if (size == 2) put2(bytes, at, (int) bits);
        else bytes[at] = (byte) bits;
    }
}
