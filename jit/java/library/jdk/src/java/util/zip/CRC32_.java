package java.util.zip;

public class CRC32_ {
    private static final int[] TABLE = new int[256];

    static {
        for (int index = 0; index < 256; index++) {
            int remainder = index;
            for (int bit = 0; bit < 8; bit++) remainder = remainder >>> 1 ^ (remainder & 1) * 0xedb88320;
            TABLE[index] = remainder;
        }
    }

    private static int update(int crc, int b) { return ~(~crc >>> 8 ^ TABLE[(~crc ^ b) & 0xff]); }

    private static int updateBytes0(int crc, byte[] bytes, int from, int count) {
        for (int i = from; i < from + count; i++) crc = update(crc, bytes[i]);
        return crc;
    }
}
