import static support.Show.*;

public class Boxes {
    public static void main(String[] args) {
        Integer small = 127;
        Integer large = 128;
        show(small == (Integer) 127, large == (Integer) 128, large.equals(128), large.equals(128L), (Long) 5L == (Long) 5L, (Character) 'a' == (Character) 'a');
        show((Boolean) true == Boolean.TRUE, Boolean.parseBoolean("TRUE"), Boolean.TRUE.hashCode(), Boolean.compare(false, true), large.byteValue());
        show(Double.valueOf(0.0).equals(-0.0), Double.compare(Double.NaN, 1 / 0.0), Float.compare(-0f, 0f), Double.hashCode(1.5), Float.hashCode(1.5f));
        show(Byte.compare((byte) 1, (byte) 9), Short.valueOf((short) -300).hashCode(), Character.compare('a', 'z'), Byte.toUnsignedInt((byte) -1));
        for (long l : new long[] {0, 1, -1, 40, 0x12345678_9abcdef0L, Integer.MIN_VALUE, Long.MIN_VALUE, Long.MAX_VALUE}) {
            int i = (int) l;
            show(i, Integer.toHexString(i), Integer.toBinaryString(i), Integer.toOctalString(i), Integer.toString(i, 36), Integer.toUnsignedString(i));
            show(Integer.bitCount(i), Integer.numberOfLeadingZeros(i), Integer.numberOfTrailingZeros(i), Integer.highestOneBit(i), Integer.reverse(i),
                    Integer.reverseBytes(i), Integer.rotateLeft(i, 5), Integer.signum(i), Integer.divideUnsigned(i, 7), Integer.compareUnsigned(i, 5));
            show(l, Long.toHexString(l), Long.toString(l, 99), Long.toUnsignedString(l), Long.hashCode(l), Long.parseLong(Long.toString(l, 7), 7));
            show(Long.bitCount(l), Long.numberOfLeadingZeros(l), Long.numberOfTrailingZeros(l), Long.highestOneBit(l), Long.reverse(l),
                    Long.reverseBytes(l), Long.rotateRight(l, 5), Long.divideUnsigned(l, 7), Long.remainderUnsigned(l, -2));
        }
        for (String text : new String[] {"+12", "-0", "-2147483648", "2147483648", "-2147483649", "-", "", " 1", "1x", "99999999999999999999"}) {
            attempt(() -> Integer.parseInt(text));
            attempt(() -> Long.valueOf(text));
        }
        attempt(() -> Byte.parseByte("128"));
        attemptType(() -> Integer.parseInt(null));
        attemptType(() -> Integer.parseInt("1", 37));
        for (char c = 0; c < 256; c++) {
            show((int) c, Character.isLetter(c), Character.isDigit(c), Character.isUpperCase(c), Character.isLowerCase(c), Character.isWhitespace(c),
                    (int) Character.toUpperCase(c), (int) Character.toLowerCase(c), Character.digit(c, 16), Character.getNumericValue(c));
        }
    }
}
