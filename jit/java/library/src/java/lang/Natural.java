package java.lang;

import java.util.Arrays;

/** A mutable natural number, with just enough arithmetic to convert floats exactly. */
final class Natural {
    private static final int LIMB_BITS = 31;
    private static final int LIMB_MASK = Integer.MAX_VALUE;

    /** Least significant first, with no zero at the top of the `used` ones. */
    private int[] limbs = new int[4];
    private int used;

    Natural(long value) { append(value); }

    private void append(long high) {
        for (; high != 0; high >>>= LIMB_BITS) {
            if (used == limbs.length) limbs = Arrays.copyOf(limbs, 2 * used);
            limbs[used++] = (int) high & LIMB_MASK;
        }
    }

    private int limb(int index) { return index < used ? limbs[index] : 0; }

    boolean isZero() { return used == 0; }

    int bitLength() {
        return isZero() ? 0 : LIMB_BITS * (used - 1) + 32 - Integer.numberOfLeadingZeros(limbs[used - 1]);
    }

    /** Multiplies by a positive factor, then adds. */
    void multiplyAdd(int factor, int addend) {
        long carry = addend;
        for (int i = 0; i < used; i++) {
            carry += (long) limbs[i] * factor;
            limbs[i] = (int) carry & LIMB_MASK;
            carry >>>= LIMB_BITS;
        }
        append(carry);
    }

    /** Multiplies by 2^twos * 10^tens, where a negative exponent counts as zero. */
    Natural scale(int twos, int tens) {
        for (; twos > 0; twos -= 30) multiplyAdd(1 << Math.min(twos, 30), 0);
        for (; tens >= 9; tens -= 9) multiplyAdd(1_000_000_000, 0);
        for (; tens > 0; tens--) multiplyAdd(10, 0);
        return this;
    }

    /** The sign of this + addend - other, where a null addend is zero. */
    int compareSum(Natural addend, Natural other) {
        int count = Math.max(Math.max(used, other.used), addend == null ? 0 : addend.used);
        long carry = 0;
        boolean nonZero = false;
        for (int i = 0; i < count; i++) {
            carry += (long) limb(i) - other.limb(i) + (addend == null ? 0 : addend.limb(i));
            nonZero |= (carry & LIMB_MASK) != 0;
            carry >>= LIMB_BITS;
        }
        return carry != 0 ? (int) carry : nonZero ? 1 : 0;
    }

    int compare(Natural other) { return compareSum(null, other); }

    /** Keeps the remainder and returns the quotient, which must be small. */
    int divide(Natural divisor) {
        int quotient = 0;
        for (; compare(divisor) >= 0; quotient++) {
            long carry = 0;
            for (int i = 0; i < used; i++) {
                carry += (long) limbs[i] - divisor.limb(i);
                limbs[i] = (int) carry & LIMB_MASK;
                carry >>= LIMB_BITS;
            }
            while (used > 0 && limbs[used - 1] == 0) used--;
        }
        return quotient;
    }
}
