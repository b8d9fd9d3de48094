package java.util.zip;

public class Adler32_ {
    private static int update(int sums, int b) {
        int low = ((sums & 0xffff) + (b & 0xff)) % 65521;
        return ((sums >>> 16) + low) % 65521 << 16 | low;
    }

    private static int updateBytes(int sums, byte[] bytes, int from, int count) {
        for (int i = from; i < from + count; i++) sums = update(sums, bytes[i]);
        return sums;
    }
}
