package java.util;

import java.io.Serializable;
import java.util.random.RandomGenerator;
import unbar.Native;

/** The 48-bit linear congruential generator, and the derived sequences, that the JDK documents. */
public class Random implements RandomGenerator, Serializable {
    private static final long MULTIPLIER = 0x5deece66dL;
    private static final long STATE_MASK = (1L << 48) - 1;

    /** One element, since only array elements have compare-and-set. */
    private final long[] state = new long[1];
    private double spareGaussian = Double.NaN;

    public Random() { setSeed(Native.nanoTime() ^ (long) Native.identityHash(this) << 16); }
    public Random(long seed) { setSeed(seed); }

    public synchronized void setSeed(long seed) {
        Native.atomicSet(state, 0, (seed ^ MULTIPLIER) & STATE_MASK);
        spareGaussian = Double.NaN;
    }

    protected int next(int bits) {
        while (true) {
            long old = Native.atomicGet(state, 0);
            long next = old * MULTIPLIER + 11 & STATE_MASK;
            if (Native.compareAndSet(state, 0, old, next)) return (int) (next >>> 48 - bits);
        }
    }

    public int nextInt() { return next(32); }
    public long nextLong() { return ((long) next(32) << 32) + next(32); }
    public boolean nextBoolean() { return next(1) != 0; }
    public float nextFloat() { return next(24) * 0x1p-24f; }
    public double nextDouble() { return (((long) next(26) << 27) + next(27)) * 0x1p-53; }

    public int nextInt(int bound) {
        if (bound <= 0) throw new IllegalArgumentException("bound must be positive");
        if (Integer.lowestOneBit(bound) == bound) return (int) ((long) bound * next(31) >> 31);
        while (true) {
            int draw = next(31);
            if (isUnbiased(draw, bound)) return draw % bound;
        }
    }

    /** Whether the draw is outside the last, incomplete run of `bound` values. */
    private static boolean isUnbiased(int draw, int bound) { return draw - draw % bound + (bound - 1) >= 0; }

    public int nextInt(int origin, int bound) {
        if (origin >= bound) throw new IllegalArgumentException("bound must be greater than origin");
        int span = bound - origin;
        while (true) {
            int draw = nextInt();
            if (Integer.lowestOneBit(span) == span) return origin + (draw & span - 1);
            if (span > 0 && isUnbiased(draw >>> 1, span)) return origin + (draw >>> 1) % span;
            if (span < 0 && draw >= origin && draw < bound) return draw;
        }
    }

    public long nextLong(long bound) {
        if (bound <= 0) throw new IllegalArgumentException("bound must be positive");
        return nextLong(0, bound);
    }

    public long nextLong(long origin, long bound) {
        if (origin >= bound) throw new IllegalArgumentException("bound must be greater than origin");
        long span = bound - origin;
        while (true) {
            long draw = nextLong();
            if (Long.lowestOneBit(span) == span) return origin + (draw & span - 1);
            if (span > 0 && (draw >>> 1) - (draw >>> 1) % span + (span - 1) >= 0) return origin + (draw >>> 1) % span;
            if (span < 0 && draw >= origin && draw < bound) return draw;
        }
    }

    public double nextDouble(double bound) {
        if (bound > 0 && bound < Double.POSITIVE_INFINITY) return nextDouble(0, bound);
        throw new IllegalArgumentException("bound must be finite and positive");
    }

    public double nextDouble(double origin, double bound) {
        if (!(origin < bound && Double.isFinite(origin) && Double.isFinite(bound))) {
            throw new IllegalArgumentException("bound must be greater than origin");
        }
        // Halving first keeps a very wide span finite.
        double scale = Double.isFinite(bound - origin) ? 1 : 2;
        double value = (nextDouble() * (bound / scale - origin / scale) + origin / scale) * scale;
        return value < bound ? value : Math.nextDown(bound);
    }

    public void nextBytes(byte[] bytes) {
        int draw = 0;
        for (int i = 0; i < bytes.length; i++) {
            draw = i % 4 == 0 ? nextInt() : draw >> 8;
            bytes[i] = (byte) draw;
        }
    }

    public synchronized double nextGaussian() {
        double spare = spareGaussian;
        spareGaussian = Double.NaN;
        if (!Double.isNaN(spare)) return spare;
        while (true) {
            double x = 2 * nextDouble() - 1;
            double y = 2 * nextDouble() - 1;
            double square = x * x + y * y;
            if (square >= 1 || square == 0) continue;
            double scale = Math.sqrt(-2 * StrictMath.log(square) / square);
            spareGaussian = y * scale;
            return x * scale;
        }
    }
}
