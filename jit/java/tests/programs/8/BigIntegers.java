import static support.Show.*;

import java.math.BigInteger;
import java.util.Random;

public class BigIntegers {
    /** Limbs that are all zeros or all ones provoke the carries, and the corrections of long division. */
    static BigInteger draw(Random random) {
        BigInteger number = BigInteger.ZERO;
        for (int limbs = random.nextInt(6); limbs > 0; limbs--) {
            long[] choices = {0, 1, 0x80000000L, 0xffffffffL, random.nextInt() & 0xffffffffL};
            number = number.shiftLeft(32).add(BigInteger.valueOf(choices[random.nextInt(choices.length)]));
        }
        return random.nextBoolean() ? number : number.negate();
    }

    public static void main(String[] args) {
        Random random = new Random(10);
        for (int round = args.length == 0 ? 40 : Integer.parseInt(args[0]); round > 0; round--) {
            BigInteger a = draw(random);
            BigInteger b = draw(random);
            int bits = random.nextInt(100);
            show(a.add(b), a.subtract(b), a.multiply(b), a.compareTo(b), a.gcd(b), a.shiftRight(bits), a.shiftLeft(bits), a.testBit(bits));
            show(a.bitLength(), a.hashCode(), a.longValue(), new BigInteger(a.toString(36), 36), (long) a.doubleValue());
            attempt(() -> a.divide(b) + " " + a.remainder(b));
            attempt(() -> a.modPow(BigInteger.valueOf(bits - 20), b));
        }
        show(BigInteger.valueOf(Long.MIN_VALUE), String.format("%,d", BigInteger.valueOf(-3).pow(101)), BigInteger.ZERO.pow(0));
        attempt(() -> new BigInteger("-"));
        attemptType(() -> new BigInteger("12x"));
    }
}
