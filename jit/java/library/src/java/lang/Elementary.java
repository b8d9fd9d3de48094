package java.lang;

/** The functions that the IR lacks: series in double-double arithmetic, rounded once at the end. */
final class Elementary {
    private static final double HALF_PI = Math.PI / 2;
    private static final double HALF_PI_REST = 6.123233995736766e-17;
    private static final double HALF_PI_LAST = -1.4973849048591698e-33;
    /** Below this, an odd function with slope one rounds to its argument. */
    private static final double TINY = 0x1p-60;

    private Elementary() {}

    private static Wide halfPi() { return new Wide(HALF_PI, HALF_PI_REST); }
    private static Wide ln10() { return new Wide(2.302585092994046, -2.1707562233822494e-16); }
    private static Wide ln2() { return new Wide(0.6931471805599453, 2.3190468138462996e-17); }
    private static boolean matters(Wide term, Wide sum) { return Math.abs(term.high) > 0x1p-75 * Math.abs(sum.high); }

    /** x + sign * x^3 / 3 + x^5 / 5 + ..., which is atanh for sign 1 and atan for -1. */
    private static Wide oddSeries(Wide x, int sign) {
        Wide step = x.times(x).times(sign);
        Wide sum = x;
        for (int n = 3; matters(x = x.times(step), sum); n += 2) sum = sum.plus(x.over(n));
        return sum;
    }

    /** The angle of a point in the upper half plane. */
    private static double angle(Wide y, Wide x) {
        boolean steep = y.high > Math.abs(x.high);
        Wide slope = steep ? x.negated().over(y) : y.over(x);
        int parts = 1;
        for (; Math.abs(slope.high) > 0.2; parts *= 2) slope = slope.over(slope.times(slope).plus(1).sqrt().plus(1));
        return oddSeries(slope, -1).times(parts).plus(halfPi().times(steep ? 1 : x.high < 0 ? 2 : 0)).high;
    }

    static double atan2(double y, double x) {
        if (Double.isNaN(x) || Double.isNaN(y)) return Double.NaN;
        if (y == 0) return Double.doubleToRawLongBits(x) < 0 ? Math.copySign(Math.PI, y) : y;
        if (Double.isInfinite(x) || Double.isInfinite(y)) return atan2(unitIfInfinite(y), unitIfInfinite(x));
        if (x > 0 && Math.abs(y / x) < TINY) return y / x;
        int twos = -Math.getExponent(Math.max(Math.abs(x), Math.abs(y)));
        return Math.copySign(angle(new Wide(Math.scalb(Math.abs(y), twos)), new Wide(Math.scalb(x, twos))), y);
    }

    private static double unitIfInfinite(double x) { return Math.copySign(Double.isInfinite(x) ? 1 : 0, x); }
    private static Wide otherLeg(double x) { return new Wide(1, x).times(new Wide(1, -x)).sqrt(); }

    static double asin(double x) {
        return Math.abs(x) < TINY ? x : Math.copySign(angle(new Wide(Math.abs(x)), otherLeg(x)), x);
    }

    static double acos(double x) { return angle(otherLeg(x), new Wide(x)); }

    static double tan(double x) {
        if (Math.abs(x) < TINY) return x;
        // Three doubles of pi are too few to reduce a larger argument.
        if (!(Math.abs(x) < 0x1p40)) return Math.sin(x) / Math.cos(x);
        double quarters = Math.rint(x / HALF_PI);
        Wide rest = Wide.product(-quarters, HALF_PI).plus(x)
                .minus(Wide.product(quarters, HALF_PI_REST)).plus(-quarters * HALF_PI_LAST);
        Wide square = rest.times(rest);
        // Lambert's continued fraction.
        Wide divisor = new Wide(23);
        for (int n = 21; n > 0; n -= 2) divisor = square.over(divisor).negated().plus(n);
        return (long) quarters % 2 == 0 ? rest.over(divisor).high : -divisor.over(rest).high;
    }

    /** The logarithm of fraction * 2^twos, from `excess`, which is fraction - 1 and small. */
    private static Wide log(Wide excess, int twos) {
        return oddSeries(excess.over(excess.plus(2)), 1).times(2).plus(ln2().times(twos));
    }

    private static int nearestTwos(double x) { return (int) Math.rint(Math.log(x) / ln2().high); }
    private static boolean isOrdinary(double x) { return x > 0 && x < Double.POSITIVE_INFINITY; }

    static double log10(double x) {
        if (!isOrdinary(x)) return Math.log(x);
        int twos = nearestTwos(x);
        return log(new Wide(Math.scalb(x, -twos), -1), twos).over(ln10()).high;
    }

    static double log1p(double x) {
        if (Math.abs(x) < TINY) return x;
        if (!isOrdinary(1 + x) || x > 1 / TINY) return Math.log(1 + x);
        int twos = nearestTwos(1 + x);
        return log(new Wide(Math.scalb(1.0, -twos), -1).plus(Math.scalb(x, -twos)), twos).high;
    }

    /** e^x / 2^twos - 1, where `twos` is `expTwos(x)`. */
    private static Wide expExcess(double x, int twos) {
        Wide rest = ln2().times(-twos).plus(x);
        Wide sum = rest;
        Wide term = rest;
        for (int n = 2; matters(term = term.times(rest).over(n), sum); n++) sum = sum.plus(term);
        return sum;
    }

    private static int expTwos(double x) { return (int) Math.rint(x / ln2().high); }

    private static Wide wideExpm1(double x) {
        int twos = expTwos(x);
        double power = Math.scalb(1.0, twos);
        return expExcess(x, twos).times(power).plus(new Wide(power, -1));
    }

    static double expm1(double x) {
        return Math.abs(x) < TINY ? x : Math.abs(x) < 100 ? wideExpm1(x).high : Math.exp(x) - 1;
    }

    /** (e^x + sign * e^-x) / 2, for x that is not negative. */
    private static double hyperbolic(double x, int sign) {
        if (!(x < 1000)) return Math.exp(x);
        if (x > 100) return Math.scalb(expExcess(x, expTwos(x)).plus(1).high, expTwos(x) - 1);
        return wideExpm1(x).plus(wideExpm1(-x).times(sign)).plus(1 + sign).high / 2;
    }

    static double sinh(double x) { return Math.abs(x) < TINY ? x : Math.copySign(hyperbolic(Math.abs(x), -1), x); }
    static double cosh(double x) { return hyperbolic(Math.abs(x), 1); }

    static double tanh(double x) {
        if (!(Math.abs(x) < 50)) return Math.signum(x);
        if (Math.abs(x) < TINY) return x;
        Wide excess = wideExpm1(2 * x);
        return excess.over(excess.plus(2)).high;
    }

    static double cbrt(double x) {
        if (!isOrdinary(Math.abs(x))) return x;
        int twos = Math.getExponent(x) / 3;
        double cube = Math.scalb(Math.abs(x), -3 * twos);
        double root = Math.pow(cube, 1.0 / 3);
        root -= Wide.product(root, root).times(root).plus(-cube).high / (3 * root * root);
        return Math.copySign(Math.scalb(root, twos), x);
    }

    static double hypot(double x, double y) {
        if (Double.isInfinite(x) || Double.isInfinite(y)) return Double.POSITIVE_INFINITY;
        int twos = Math.getExponent(Math.max(Math.abs(x), Math.abs(y)));
        double a = Math.scalb(x, -twos);
        double b = Math.scalb(y, -twos);
        return Math.scalb(Wide.product(a, a).plus(Wide.product(b, b)).sqrt().high, twos);
    }
}
