package java.math;

import java.util.function.UnaryOperator;

public class BigInteger extends Number implements Comparable<BigInteger> {
    public static final BigInteger ZERO = valueOf(0);
    public static final BigInteger ONE = valueOf(1);
    public static final BigInteger TWO = valueOf(2);
    public static final BigInteger TEN = valueOf(10);

    /** So many digits of any radix fit in a limb. */
    private static final int CHUNK = 6;

    private final int sign;
    private final int[] limbs;

    private BigInteger(int sign, int[] limbs) {
        this.sign = limbs.length == 0 ? 0 : sign;
        this.limbs = limbs;
    }

    public BigInteger(String text) { this(text, 10); }
    public BigInteger(String text, int radix) { this(text.startsWith("-") ? -1 : 1, parse(text, radix)); }

    public static BigInteger valueOf(long value) {
        return new BigInteger(Long.signum(value), Limbs.of(Math.abs(value)));
    }

    private static int[] chunkBase(int radix) {
        long base = 1;
        for (int i = 0; i < CHUNK; i++) base *= radix;
        return Limbs.of(base);
    }

    private static int[] parse(String text, int radix) {
        if (radix < Character.MIN_RADIX || radix > Character.MAX_RADIX) {
            throw new NumberFormatException("Radix out of range");
        }
        if (text.lastIndexOf('-') > 0 || text.lastIndexOf('+') > 0) {
            throw new NumberFormatException("Illegal embedded sign character");
        }
        String digits = text.startsWith("-") || text.startsWith("+") ? text.substring(1) : text;
        if (digits.isEmpty()) throw new NumberFormatException("Zero length BigInteger");
        int[] base = chunkBase(radix);
        int[] sum = {};
        for (int end = (digits.length() - 1) % CHUNK + 1; end <= digits.length(); end += CHUNK) {
            long chunk = Long.parseLong(digits.substring(Math.max(end - CHUNK, 0), end), radix);
            sum = Limbs.add(Limbs.multiply(sum, base), Limbs.of(chunk), 1);
        }
        return sum;
    }

    public int signum() { return sign; }
    public BigInteger negate() { return new BigInteger(-sign, limbs); }
    public BigInteger abs() { return new BigInteger(1, limbs); }
    public BigInteger not() { return negate().subtract(ONE); }
    public BigInteger subtract(BigInteger other) { return add(other.negate()); }

    public BigInteger multiply(BigInteger other) {
        return new BigInteger(sign * other.sign, Limbs.multiply(limbs, other.limbs));
    }

    public BigInteger divide(BigInteger other) { return divideAndRemainder(other)[0]; }
    public BigInteger remainder(BigInteger other) { return divideAndRemainder(other)[1]; }
    public BigInteger min(BigInteger other) { return compareTo(other) < 0 ? this : other; }
    public BigInteger max(BigInteger other) { return compareTo(other) > 0 ? this : other; }
    public BigInteger shiftRight(int by) { return shiftLeft(-by); }
    public int bitLength() { return Limbs.bitLength((sign < 0 ? not() : this).limbs); }

    public BigInteger add(BigInteger other) {
        if (sign * other.sign >= 0) return new BigInteger(sign | other.sign, Limbs.add(limbs, other.limbs, 1));
        if (Limbs.compare(limbs, other.limbs) < 0) return other.add(this);
        return new BigInteger(sign, Limbs.add(limbs, other.limbs, -1));
    }

    public BigInteger[] divideAndRemainder(BigInteger other) {
        if (other.sign == 0) throw new ArithmeticException("BigInteger divide by zero");
        int[][] parts = Limbs.divide(limbs, other.limbs);
        return new BigInteger[] {new BigInteger(sign * other.sign, parts[0]), new BigInteger(sign, parts[1])};
    }

    public BigInteger mod(BigInteger modulus) {
        if (modulus.sign <= 0) throw new ArithmeticException("BigInteger: modulus not positive");
        BigInteger rest = remainder(modulus);
        return rest.sign < 0 ? rest.add(modulus) : rest;
    }

    public BigInteger shiftLeft(int by) {
        return sign < 0 && by < 0 ? not().shiftLeft(by).not() : new BigInteger(sign, Limbs.shift(limbs, by));
    }

    public boolean testBit(int bit) {
        if (bit < 0) throw new ArithmeticException("Negative bit address");
        return sign < 0 ? !not().testBit(bit) : (Limbs.at(limbs, bit >> 5) >> (bit & 31) & 1) != 0;
    }

    public BigInteger pow(int exponent) {
        if (exponent < 0) throw new ArithmeticException("Negative exponent");
        return power(valueOf(exponent), product -> product);
    }

    public BigInteger modPow(BigInteger exponent, BigInteger modulus) {
        BigInteger base = exponent.sign < 0 ? modInverse(modulus) : mod(modulus);
        return base.power(exponent.abs(), product -> product.mod(modulus));
    }

    private BigInteger power(BigInteger exponent, UnaryOperator<BigInteger> reduce) {
        BigInteger result = reduce.apply(ONE);
        for (int bit = exponent.bitLength() - 1; bit >= 0; bit--) {
            result = reduce.apply(result.multiply(result));
            if (exponent.testBit(bit)) result = reduce.apply(result.multiply(this));
        }
        return result;
    }

    public BigInteger gcd(BigInteger other) {
        BigInteger[] pair = {abs(), other.abs()};
        while (pair[1].sign != 0) pair = new BigInteger[] {pair[1], pair[0].remainder(pair[1])};
        return pair[0];
    }

    public BigInteger modInverse(BigInteger modulus) {
        // Each of the pair is congruent to this times the factor in the same place.
        BigInteger[] pair = {modulus, mod(modulus)};
        BigInteger[] factors = {ZERO, ONE};
        while (pair[1].sign != 0) {
            BigInteger[] step = pair[0].divideAndRemainder(pair[1]);
            pair = new BigInteger[] {pair[1], step[1]};
            factors = new BigInteger[] {factors[1], factors[0].subtract(step[0].multiply(factors[1]))};
        }
        if (!pair[0].equals(ONE)) throw new ArithmeticException("BigInteger not invertible.");
        return factors[0].mod(modulus);
    }

    public BigInteger sqrt() {
        if (sign < 0) throw new ArithmeticException("Negative BigInteger");
        BigInteger root = ONE.shiftLeft(bitLength() / 2 + 1);
        while (root.multiply(root).compareTo(this) > 0) root = root.add(divide(root)).shiftRight(1);
        return root;
    }

    public int intValue() { return (int) longValue(); }
    public long longValue() { return sign * (Limbs.at(limbs, 1) << 32 | Limbs.at(limbs, 0)); }
    public float floatValue() { return Float.parseFloat(toString()); }
    public double doubleValue() { return Double.parseDouble(toString()); }
    public boolean equals(Object other) { return other instanceof BigInteger number && compareTo(number) == 0; }
    public String toString() { return toString(10); }

    public int compareTo(BigInteger other) {
        return sign == other.sign ? sign * Limbs.compare(limbs, other.limbs) : Integer.compare(sign, other.sign);
    }

    public int hashCode() {
        int hash = 0;
        for (int i = limbs.length - 1; i >= 0; i--) hash = 31 * hash + limbs[i];
        return sign * hash;
    }

    public String toString(int radix) {
        if (radix < Character.MIN_RADIX || radix > Character.MAX_RADIX) radix = 10;
        int[] base = chunkBase(radix);
        StringBuilder reversed = new StringBuilder();
        int[] rest = limbs;
        do {
            int[][] parts = Limbs.divide(rest, base);
            rest = parts[0];
            long chunk = Limbs.at(parts[1], 0);
            for (int i = 0; i < CHUNK && (i == 0 || chunk != 0 || rest.length > 0); i++, chunk /= radix) {
                reversed.append(Character.forDigit((int) (chunk % radix), radix));
            }
        } while (rest.length > 0);
        return reversed.append(sign < 0 ? "-" : "").reverse().toString();
    }
}
