package java.lang;

/** The unevaluated sum of two doubles, which has about 106 bits. Magnitudes must stay well inside a double's range. */
final class Wide {
    /** The sum, rounded. */
    final double high;
    private final double low;

    Wide(double value) { this(value, 0); }

    /** The exact sum. */
    Wide(double a, double b) {
        high = a + b;
        double ofB = high - a;
        low = a - (high - ofB) + (b - ofB);
    }

    /** The exact product, from halves whose products need no rounding. */
    static Wide product(double a, double b) {
        double aHigh = upperHalf(a);
        double bHigh = upperHalf(b);
        double aLow = a - aHigh;
        double bLow = b - bHigh;
        return new Wide(a * b, aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow);
    }

    private static double upperHalf(double x) {
        double spread = x * (0x1p27 + 1);
        return spread - (spread - x);
    }

    private Wide adjusted(double small) { return new Wide(high, low + small); }

    Wide negated() { return new Wide(-high, -low); }
    Wide plus(Wide other) { return new Wide(high, other.high).adjusted(low + other.low); }
    Wide plus(double other) { return new Wide(high, other).adjusted(low); }
    Wide minus(Wide other) { return plus(other.negated()); }
    Wide times(Wide other) { return product(high, other.high).adjusted(high * other.low + low * other.high); }
    Wide times(double other) { return product(high, other).adjusted(low * other); }
    Wide over(double other) { return over(new Wide(other)); }

    Wide over(Wide other) {
        double first = high / other.high;
        return new Wide(first, minus(other.times(first)).high / other.high);
    }

    Wide sqrt() {
        double first = Math.sqrt(high);
        return first == 0 ? this : new Wide(first, minus(product(first, first)).high / (2 * first));
    }
}
