package java.lang;

import unbar.Native;

/** Release 17 has these in C. The results are within an ulp, but may not have the bits of fdlibm that are promised. */
public final class StrictMath_ {
    public static double sqrt(double x) { return Native.sqrt(x); }
    public static double sin(double x) { return Native.sin(x); }
    public static double cos(double x) { return Native.cos(x); }
    public static double log(double x) { return Native.log(x); }
    public static double tan(double x) { return Elementary.tan(x); }
    public static double asin(double x) { return Elementary.asin(x); }
    public static double acos(double x) { return Elementary.acos(x); }
    public static double log10(double x) { return Elementary.log10(x); }
    public static double sinh(double x) { return Elementary.sinh(x); }
    public static double cosh(double x) { return Elementary.cosh(x); }
    public static double tanh(double x) { return Elementary.tanh(x); }
    public static double expm1(double x) { return Elementary.expm1(x); }
    public static double log1p(double x) { return Elementary.log1p(x); }
    public static double atan(double x) { return Elementary.atan2(x, 1); }
    public static double atan2(double y, double x) { return Elementary.atan2(y, x); }
}
