package java.math;

import java.util.Arrays;

/** Schoolbook arithmetic on magnitudes: unsigned 32-bit limbs, least significant first, with no zero at the top. */
final class Limbs {
    private Limbs() {}

    static long at(int[] a, int index) { return index >= 0 && index < a.length ? a[index] & 0xffffffffL : 0; }
    static int[] of(long unsigned) { return trim(new int[] {(int) unsigned, (int) (unsigned >>> 32)}); }

    static int bitLength(int[] a) {
        return a.length == 0 ? 0 : 32 * a.length - Integer.numberOfLeadingZeros(a[a.length - 1]);
    }

    static int[] trim(int[] a) {
        int length = a.length;
        while (length > 0 && a[length - 1] == 0) length--;
        return length == a.length ? a : Arrays.copyOf(a, length);
    }

    static int compare(int[] a, int[] b) {
        if (a.length != b.length) return Integer.compare(a.length, b.length);
        for (int i = a.length - 1; i >= 0; i--) if (a[i] != b[i]) return Integer.compareUnsigned(a[i], b[i]);
        return 0;
    }

    /** a + sign * b, which must not be negative. */
    static int[] add(int[] a, int[] b, int sign) {
        int[] sum = Arrays.copyOf(a, Math.max(a.length, b.length));
        long carry = 0;
        for (int i = 0; i < sum.length; i++) {
            carry += at(sum, i) + sign * at(b, i);
            sum[i] = (int) carry;
            carry >>= 32;
        }
        if (carry == 0) return trim(sum);
        sum = Arrays.copyOf(sum, sum.length + 1);
        sum[sum.length - 1] = 1;
        return sum;
    }

    static int[] multiply(int[] a, int[] b) {
        if (a.length > b.length) return multiply(b, a);
        int[] product = new int[a.length + b.length];
        for (int i = 0; i < a.length; i++) {
            long factor = at(a, i);
            long carry = 0;
            for (int j = 0; j < b.length; j++) {
                carry += factor * Integer.toUnsignedLong(b[j]) + Integer.toUnsignedLong(product[i + j]);
                product[i + j] = (int) carry;
                carry >>>= 32;
            }
            product[i + b.length] = (int) carry;
        }
        return trim(product);
    }

    /** a * 2^by, rounded down. */
    static int[] shift(int[] a, int by) {
        int[] shifted = new int[(int) (Math.max((long) bitLength(a) + by, 0) + 31 >> 5)];
        for (int i = 0; i < shifted.length; i++) {
            int from = i - (by >> 5);
            shifted[i] = (int) ((at(a, from) << 32 | at(a, from - 1)) >>> 32 - (by & 31));
        }
        return trim(shifted);
    }

    /** The quotient and the remainder, by long division with a normalised divisor. */
    static int[][] divide(int[] a, int[] b) {
        if (compare(a, b) < 0) return new int[][] {{}, a};
        int scale = Integer.numberOfLeadingZeros(b[b.length - 1]);
        int[] divisor = shift(b, scale);
        int[] rest = Arrays.copyOf(shift(a, scale), a.length + 1);
        int[] quotient = new int[a.length - b.length + 1];
        for (int i = quotient.length - 1; i >= 0; i--) {
            int top = i + b.length;
            long head = at(rest, top) << 32 | at(rest, top - 1);
            // Never too small, and at most two too large.
            long digit = Math.min(Long.divideUnsigned(head, at(divisor, b.length - 1)), 0xffffffffL);
            long overflow = subtractMultiple(rest, i, divisor, digit);
            for (; overflow < 0; digit--) overflow += addBack(rest, i, divisor);
            quotient[i] = (int) digit;
        }
        return new int[][] {trim(quotient), shift(trim(rest), -scale)};
    }

    /** Returns what is left for the limb above the divisor, which is negative if the digit is too large. */
    private static long subtractMultiple(int[] rest, int offset, int[] divisor, long digit) {
        long borrow = 0;
        for (int j = 0; j < divisor.length; j++) {
            long product = digit * Integer.toUnsignedLong(divisor[j]) + borrow;
            long difference = Integer.toUnsignedLong(rest[offset + j]) - (product & 0xffffffffL);
            rest[offset + j] = (int) difference;
            borrow = (product >>> 32) - (difference >> 32);
        }
        long top = at(rest, offset + divisor.length) - borrow;
        rest[offset + divisor.length] = 0;
        return top;
    }

    private static long addBack(int[] rest, int offset, int[] divisor) {
        long carry = 0;
        for (int j = 0; j < divisor.length; j++) {
            carry += at(rest, offset + j) + at(divisor, j);
            rest[offset + j] = (int) carry;
            carry >>>= 32;
        }
        return carry;
    }
}
