package java.util;

import java.io.Serializable;
import java.util.function.LongBinaryOperator;
import unbar.Native;

public class BitSet implements Cloneable, Serializable {
    private long[] words;
    /** Whether the length of `words` is the one that the program asked for. If not, `clone` trims it. */
    private boolean isSized;

    public BitSet() { words = new long[1]; }

    public BitSet(int bits) {
        if (bits < 0) throw new NegativeArraySizeException("nbits < 0: " + bits);
        words = new long[bits + 63 >>> 6];
        isSized = true;
    }

    private static int checked(int bit, String name) {
        if (bit < 0) throw new IndexOutOfBoundsException(name + " < 0: " + bit);
        return bit;
    }

    private static void checkRange(int from, int to) {
        if (checked(from, "fromIndex") > checked(to, "toIndex")) {
            throw new IndexOutOfBoundsException("fromIndex: " + from + " > toIndex: " + to);
        }
    }

    private long word(int index) { return index < words.length ? words[index] : 0; }

    private void reserve(int count) {
        if (count <= words.length) return;
        words = Arrays.copyOf(words, Math.max(count, 2 * words.length));
        isSized = false;
    }

    public boolean get(int bit) { return (word(checked(bit, "bitIndex") >> 6) >>> bit & 1) != 0; }
    public void flip(int bit) { set(bit, !get(bit)); }
    public void set(int from, int to) { set(from, to, true); }
    public void clear(int from, int to) { set(from, to, false); }
    public void clear() { Arrays.fill(words, 0); }
    public int size() { return 64 * words.length; }
    public boolean isEmpty() { return length() == 0; }
    public int nextSetBit(int from) { return next(from, 0); }
    public int nextClearBit(int from) { return next(from, -1); }
    public void and(BitSet other) { combine(other, (a, b) -> a & b); }
    public void andNot(BitSet other) { combine(other, (a, b) -> a & ~b); }
    public void or(BitSet other) { combine(other, (a, b) -> a | b); }
    public void xor(BitSet other) { combine(other, (a, b) -> a ^ b); }
    public long[] toLongArray() { return Arrays.copyOf(words, length() + 63 >>> 6); }

    public boolean equals(Object other) {
        return other instanceof BitSet set && Arrays.equals(toLongArray(), set.toLongArray());
    }

    public void set(int bit) {
        reserve((checked(bit, "bitIndex") >> 6) + 1);
        words[bit >> 6] |= 1L << bit;
    }

    public void clear(int bit) {
        if (checked(bit, "bitIndex") >> 6 < words.length) words[bit >> 6] &= ~(1L << bit);
    }

    public void set(int bit, boolean value) {
        if (value) set(bit);
        else clear(bit);
    }

    public void set(int from, int to, boolean value) {
        checkRange(from, to);
        if (value && from < to) reserve(to + 63 >>> 6);
        for (int bit = from; bit < to && bit >> 6 < words.length; bit++) set(bit, value);
    }

    public void flip(int from, int to) {
        checkRange(from, to);
        if (from < to) reserve(to + 63 >>> 6);
        for (int bit = from; bit < to; bit++) flip(bit);
    }

    private int next(int from, long inversion) {
        long mask = -1L << from;
        for (int i = checked(from, "fromIndex") >> 6; i < words.length || inversion != 0; i++, mask = -1) {
            long found = (word(i) ^ inversion) & mask;
            if (found != 0) return 64 * i + Long.numberOfTrailingZeros(found);
        }
        return -1;
    }

    private void combine(BitSet other, LongBinaryOperator operator) {
        if (operator.applyAsLong(0, 1) != 0) reserve(other.length() + 63 >>> 6);
        for (int i = 0; i < words.length; i++) words[i] = operator.applyAsLong(words[i], other.word(i));
    }

    public int length() {
        for (int i = words.length - 1; i >= 0; i--) {
            if (words[i] != 0) return 64 * (i + 1) - Long.numberOfLeadingZeros(words[i]);
        }
        return 0;
    }

    public int cardinality() {
        int count = 0;
        for (long word : words) count += Long.bitCount(word);
        return count;
    }

    public int hashCode() {
        long hash = 1234;
        for (int i = 0; i < words.length; i++) hash ^= words[i] * (i + 1);
        return Long.hashCode(hash);
    }

    public Object clone() {
        if (!isSized) words = toLongArray();
        BitSet twin = (BitSet) Native.copy(this);
        twin.words = words.clone();
        return twin;
    }

    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (int bit = nextSetBit(0); bit >= 0; bit = nextSetBit(bit + 1)) text.add(String.valueOf(bit));
        return text.toString();
    }
}
