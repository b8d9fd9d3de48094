package java.lang;

import unbar.Native;

/** The methods that HotSpot also has instructions for. */
public final class Math_ {
    public static int abs(int x) { return Native.abs(x); }
    public static int min(int a, int b) { return Native.min(a, b); }
    public static int max(int a, int b) { return Native.max(a, b); }
    public static long abs(long x) { return Native.abs(x); }
    public static long min(long a, long b) { return Native.min(a, b); }
    public static long max(long a, long b) { return Native.max(a, b); }
    public static float abs(float x) { return Native.abs(x); }
    public static float min(float a, float b) { return Native.min(a, b); }
    public static float max(float a, float b) { return Native.max(a, b); }
    public static double abs(double x) { return Native.abs(x); }
    public static double min(double a, double b) { return Native.min(a, b); }
    public static double max(double a, double b) { return Native.max(a, b); }
    public static double sqrt(double x) { return Native.sqrt(x); }
    public static double floor(double x) { return Native.floor(x); }
    public static double ceil(double x) { return Native.ceil(x); }
    public static double rint(double x) { return Native.nearest(x); }
    public static double sin(double x) { return Native.sin(x); }
    public static double cos(double x) { return Native.cos(x); }
    public static double exp(double x) { return Native.exp(x); }
    public static double log(double x) { return Native.log(x); }
    public static float fma(float x, float y, float z) { return Native.fma(x, y, z); }
    public static float copySign(float x, float sign) { return Native.copySign(x, sign); }
    public static double fma(double x, double y, double z) { return Native.fma(x, y, z); }
    public static double copySign(double x, double sign) { return Native.copySign(x, sign); }
    public static int addExact(int a, int b) { return exact(a + b, Native.addOverflows(a, b)); }
    public static int subtractExact(int a, int b) { return exact(a - b, Native.subtractOverflows(a, b)); }
    public static int multiplyExact(int a, int b) { return exact(a * b, Native.multiplyOverflows(a, b)); }
    public static long addExact(long a, long b) { return exact(a + b, Native.addOverflows(a, b)); }
    public static long subtractExact(long a, long b) { return exact(a - b, Native.subtractOverflows(a, b)); }
    public static long multiplyExact(long a, long b) { return exact(a * b, Native.multiplyOverflows(a, b)); }
    public static long multiplyHigh(long a, long b) { return Native.multiplyHigh(a, b); }
    public static long unsignedMultiplyHigh(long a, long b) { return Native.unsignedMultiplyHigh(a, b); }

    /** C gives 1 for a base of 1 or -1 and a power that is infinite or no number. */
    public static double pow(double x, double y) {
        if (y == 2) return x * x;
        return abs(x) == 1 && !Double.isFinite(y) ? Double.NaN : Native.pow(x, y);
    }

    private static int exact(int result, boolean overflows) {
        if (overflows) throw new ArithmeticException("integer overflow");
        return result;
    }

    private static long exact(long result, boolean overflows) {
        if (overflows) throw new ArithmeticException("long overflow");
        return result;
    }
}
