public class Arithmetic {
    static final int[] INTS = {0, 1, -1, 7, -33, 65, Integer.MIN_VALUE, Integer.MAX_VALUE};
    static final long[] LONGS = {0, -1, 7, -65, 1L << 40, (1L << 53) + 1, Long.MIN_VALUE, Long.MAX_VALUE};
    static final double[] DOUBLES = {0.0, -0.0, 1.5, -2.75, 3e9, -1e19, 1e300, Double.MIN_VALUE, 1 / 0.0, -1 / 0.0, 0 / 0.0};

    static void put(long... values) {
        for (long value : values) System.out.print(value + " ");
        System.out.println();
    }

    static long bits(double value) { return Double.doubleToLongBits(value); }

    static long order(boolean... results) {
        long mask = 0;
        for (boolean result : results) mask = mask << 1 | (result ? 1 : 0);
        return mask;
    }

    public static void main(String[] args) {
        for (int a : INTS) {
            put(-a, ~a, (byte) a, (short) a, (char) a, bits((float) a), bits(a));
            for (int b : INTS) {
                put(a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b, a >>> b, order(a < b, a <= b, a == b, a > b));
                if (b != 0) put(a / b, a % b);
            }
        }
        for (long a : LONGS) {
            put(-a, (int) a, bits((float) a), bits((double) a));
            for (long b : LONGS) {
                put(a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b, a >>> b, order(a < b, a >= b, a != b));
                if (b != 0) put(a / b, a % b);
            }
        }
        for (double a : DOUBLES) {
            float x = (float) a;
            put((int) a, (long) a, (byte) a, (char) a, (short) a, (int) x, (long) x, bits(x), bits(-a), bits(-x));
            for (double b : DOUBLES) {
                float y = (float) b;
                put(bits(a + b), bits(a - b), bits(a * b), bits(a / b), bits(a % b), bits(x + y), bits(x * y), bits(x / y), bits(x % y));
                put(order(a < b, a <= b, a == b, a != b, a >= b, a > b, !(a < b), !(a >= b), x < y, x >= y, !(x > y), x == y));
            }
        }
        compoundAssignment();
    }

    static byte smallStatic = 127;
    char letter = 0xffff;
    long wide = 5;

    static void compoundAssignment() {
        byte b = 100;
        short s = -1;
        char c = 'a';
        int i = 5;
        b += 200;
        s >>>= 10;
        c *= 1.5;
        i += i++ + ++i;
        i += 40000;
        Arithmetic object = new Arithmetic();
        long[] longs = {1, 2};
        byte[] bytes = {-128};
        put(b, s, c, i, ++smallStatic, object.letter++, object.letter, object.wide++, object.wide <<= 62);
        put(longs[0]++, longs[1] += longs[0] = 9, --bytes[0], bytes[0] >>>= 1);
    }
}
