package java.lang;

/** The functions whose results are exact, and `log`. The others too promise the bits of fdlibm, and are left out. */
public final class StrictMath {
    private StrictMath() {}

    public static int abs(int x) { return Math.abs(x); }
    public static int min(int a, int b) { return Math.min(a, b); }
    public static int max(int a, int b) { return Math.max(a, b); }
    public static long abs(long x) { return Math.abs(x); }
    public static long min(long a, long b) { return Math.min(a, b); }
    public static long max(long a, long b) { return Math.max(a, b); }
    public static float abs(float x) { return Math.abs(x); }
    public static float min(float a, float b) { return Math.min(a, b); }
    public static float max(float a, float b) { return Math.max(a, b); }
    public static double abs(double x) { return Math.abs(x); }
    public static double min(double a, double b) { return Math.min(a, b); }
    public static double max(double a, double b) { return Math.max(a, b); }
    public static double sqrt(double x) { return Math.sqrt(x); }
    public static double floor(double x) { return Math.floor(x); }
    public static double ceil(double x) { return Math.ceil(x); }
    public static double rint(double x) { return Math.rint(x); }
    public static long round(double x) { return Math.round(x); }
    public static int round(float x) { return Math.round(x); }

    /**
     * With x = 2^k * (1 + f) and s = f / (2 + f), log(1 + f) = 2s + s * R(s^2) for a minimax polynomial R. The
     * specification demands fdlibm's bits, so its coefficients, thresholds and order of roundings are all binding.
     */
    public static double log(double x) {
        if (!(x > 0 && x < Double.POSITIVE_INFINITY)) return x == 0 ? Double.NEGATIVE_INFINITY : x > 0 ? x : Double.NaN;
        int scaled = x < Double.MIN_NORMAL ? 54 : 0;
        x = Math.scalb(x, scaled);
        // The first 20 bits of the fraction choose the formula. From about the root of two upwards, f is negative.
        int leading = (int) (Double.doubleToRawLongBits(x) >>> 32) & 0xfffff;
        int twos = Math.getExponent(x) + (leading >= 0x6a09c ? 1 : 0);
        double f = Math.scalb(x, -twos) - 1;
        double k = twos - scaled;
        double high = k * 0x1.62e42feep-1;
        double low = k * 0x1.a39ef35793c76p-33;
        if (leading == 0 || leading >= 0xffffe) return high - (f * f * (0.5 - f * (1.0 / 3)) - low - f);

        double s = f / (2 + f);
        double square = s * s;
        double fourth = square * square;
        double odd = 0x1.5555555555593p-1
                + fourth * (0x1.2492494229359p-2 + fourth * (0x1.7466496cb03dep-3 + fourth * 0x1.2f112df3e5244p-3));
        double even = 0x1.999999997fa04p-2 + fourth * (0x1.c71c51d8e78afp-3 + fourth * 0x1.39a09d078c69fp-3);
        double r = square * odd + fourth * even;
        if (leading < 0x6147a || leading > 0x6b851) return high - (s * (f - r) - low - f);
        double halfSquare = 0.5 * f * f;
        return high - (halfSquare - (s * (halfSquare + r) + low) - f);
    }
}
