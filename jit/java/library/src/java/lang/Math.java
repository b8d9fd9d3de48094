package java.lang;

import java.util.Random;
import unbar.Native;

public final class Math {
    public static final double E = 2.718281828459045;
    public static final double PI = 3.141592653589793;

    private Math() {}

    public static int abs(int x) { return Native.abs(x); }
    public static long abs(long x) { return Native.abs(x); }
    public static float abs(float x) { return Native.abs(x); }
    public static double abs(double x) { return Native.abs(x); }
    public static int min(int a, int b) { return Native.min(a, b); }
    public static long min(long a, long b) { return Native.min(a, b); }
    public static float min(float a, float b) { return Native.min(a, b); }
    public static double min(double a, double b) { return Native.min(a, b); }
    public static int max(int a, int b) { return Native.max(a, b); }
    public static long max(long a, long b) { return Native.max(a, b); }
    public static float max(float a, float b) { return Native.max(a, b); }
    public static double max(double a, double b) { return Native.max(a, b); }

    // Integers

    public static int floorDiv(int a, int b) { return a / b - ((a ^ b) < 0 && a % b != 0 ? 1 : 0); }
    public static long floorDiv(long a, long b) { return a / b - ((a ^ b) < 0 && a % b != 0 ? 1 : 0); }
    public static long floorDiv(long a, int b) { return floorDiv(a, (long) b); }
    public static int floorMod(int a, int b) { return a - floorDiv(a, b) * b; }
    public static long floorMod(long a, long b) { return a - floorDiv(a, b) * b; }
    public static int floorMod(long a, int b) { return (int) floorMod(a, (long) b); }
    public static int addExact(int a, int b) { return exact(a + b, Native.addOverflows(a, b)); }
    public static int subtractExact(int a, int b) { return exact(a - b, Native.subtractOverflows(a, b)); }
    public static int multiplyExact(int a, int b) { return exact(a * b, Native.multiplyOverflows(a, b)); }
    public static int incrementExact(int a) { return addExact(a, 1); }
    public static int decrementExact(int a) { return subtractExact(a, 1); }
    public static int negateExact(int a) { return subtractExact(0, a); }
    public static long addExact(long a, long b) { return exact(a + b, Native.addOverflows(a, b)); }
    public static long subtractExact(long a, long b) { return exact(a - b, Native.subtractOverflows(a, b)); }
    public static long multiplyExact(long a, long b) { return exact(a * b, Native.multiplyOverflows(a, b)); }
    public static long multiplyExact(long a, int b) { return multiplyExact(a, (long) b); }
    public static long incrementExact(long a) { return addExact(a, 1); }
    public static long decrementExact(long a) { return subtractExact(a, 1); }
    public static long negateExact(long a) { return subtractExact(0, a); }

    public static int clamp(long value, int least, int most) { return (int) clamp(value, (long) least, (long) most); }

    public static long clamp(long value, long least, long most) {
        if (least > most) throw new IllegalArgumentException(least + " > " + most);
        return max(least, min(value, most));
    }

    public static int toIntExact(long value) { return exact((int) value, (int) value != value); }

    private static int exact(int result, boolean overflows) {
        if (overflows) throw new ArithmeticException("integer overflow");
        return result;
    }

    private static long exact(long result, boolean overflows) {
        if (overflows) throw new ArithmeticException("long overflow");
        return result;
    }

    public static long multiplyHigh(long a, long b) { return Native.multiplyHigh(a, b); }
    public static long unsignedMultiplyHigh(long a, long b) { return Native.unsignedMultiplyHigh(a, b); }

    // Rounding, signs and exponents

    public static double floor(double x) { return Native.floor(x); }
    public static double ceil(double x) { return Native.ceil(x); }
    public static double rint(double x) { return Native.nearest(x); }
    public static long round(double x) { return (long) nearest(x); }
    public static int round(float x) { return (int) nearest(x); }
    public static double signum(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
    public static float signum(float x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
    public static double copySign(double x, double sign) { return Native.copySign(x, sign); }
    public static float copySign(float x, float sign) { return Native.copySign(x, sign); }
    public static int getExponent(double x) { return (int) (Native.doubleBits(x) >>> 52 & 0x7ff) - 1023; }

    public static double ulp(double x) {
        return Double.isFinite(x) ? scalb(1.0, max(getExponent(x), -1022) - 52) : abs(x);
    }

    public static double nextDown(double x) { return -nextUp(-x); }

    private static double nearest(double x) { return x - floor(x) >= 0.5 ? floor(x) + 1 : floor(x); }

    public static double nextUp(double x) {
        if (x == 0) return Double.MIN_VALUE;
        return x < Double.POSITIVE_INFINITY ? Native.doubleOf(Native.doubleBits(x) + (x > 0 ? 1 : -1)) : x;
    }

    public static double scalb(double x, int twos) {
        twos = max(-2200, min(twos, 2200));
        // The odd part goes first, so that only the last step that matters can round.
        x *= Native.doubleOf(1023L + twos % 1000 << 52);
        for (int steps = abs(twos / 1000); steps > 0; steps--) x *= twos > 0 ? 0x1p1000 : 0x1p-1000;
        return x;
    }

    // Elementary functions

    public static float fma(float x, float y, float z) { return Native.fma(x, y, z); }
    public static double fma(double x, double y, double z) { return Native.fma(x, y, z); }
    public static double sqrt(double x) { return Native.sqrt(x); }
    public static double sin(double x) { return Native.sin(x); }
    public static double cos(double x) { return Native.cos(x); }
    public static double exp(double x) { return Native.exp(x); }
    public static double log(double x) { return Native.log(x); }
    public static double tan(double x) { return Elementary.tan(x); }
    public static double asin(double x) { return Elementary.asin(x); }
    public static double acos(double x) { return Elementary.acos(x); }
    public static double sinh(double x) { return Elementary.sinh(x); }
    public static double cosh(double x) { return Elementary.cosh(x); }
    public static double tanh(double x) { return Elementary.tanh(x); }
    public static double log10(double x) { return Elementary.log10(x); }
    public static double log1p(double x) { return Elementary.log1p(x); }
    public static double expm1(double x) { return Elementary.expm1(x); }
    public static double cbrt(double x) { return Elementary.cbrt(x); }
    public static double atan(double x) { return atan2(x, 1); }
    public static double atan2(double y, double x) { return Elementary.atan2(y, x); }
    public static double hypot(double x, double y) { return Elementary.hypot(x, y); }
    public static double toRadians(double degrees) { return degrees * (PI / 180); }
    public static double toDegrees(double radians) { return radians * (180 / PI); }

    public static double pow(double x, double y) {
        if (y == 2) return x * x;
        // C gives 1 here.
        return abs(x) == 1 && !Double.isFinite(y) ? Double.NaN : Native.pow(x, y);
    }

    private static final class Shared {
        static final Random RANDOM = new Random();
    }

    public static double random() { return Shared.RANDOM.nextDouble(); }
}
