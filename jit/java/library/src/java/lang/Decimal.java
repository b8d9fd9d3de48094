package java.lang;

import unbar.Native;

/** A magnitude in decimal: 0.digits * 10^point, with no zero at either end of the digits. */
final class Decimal {
    private String digits;
    private int point;

    /**
     * The decimal that Double.toString or Float.toString specifies for a finite magnitude: of those with the fewest
     * digits, but at least two, that round to it, the closest. Digits come from exact long division.
     */
    Decimal(double magnitude, boolean single) {
        if (magnitude < 1e7 && magnitude == (long) magnitude) {
            set((long) magnitude, 0);
            return;
        }
        int fractionBits = single ? 23 : 52;
        long bits = single ? Native.floatBits((float) magnitude) : Native.doubleBits(magnitude);
        int field = (int) (bits >>> fractionBits);
        long fraction = bits & (1L << fractionBits) - 1;
        long significand = field == 0 ? fraction : fraction | 1L << fractionBits;
        int twos = Math.max(field, 1) - (single ? 150 : 1075);

        // At or above the true position of the point. Leading zeros cost a round each, and nothing else.
        int tens = (int) ((twos + fractionBits + 1) * 0.30103) + 1;
        Natural rest = new Natural(4 * significand).scale(twos, -tens);
        Natural unit = new Natural(4).scale(-twos, tens);
        // Half of the way to each neighbour. The one below a power of two is nearer.
        Natural above = new Natural(2).scale(twos, -tens);
        Natural below = new Natural(fraction == 0 && field > 1 ? 1 : 2).scale(twos, -tens);
        int strict = (int) significand & 1;

        for (long head = 0; ; ) {
            tens--;
            head = 10 * head + rest.scale(0, 1).divide(unit);
            boolean downFits = below.scale(0, 1).compare(rest) >= strict;
            boolean upFits = rest.compareSum(above.scale(0, 1), unit) >= strict;
            if (head < 10 || !downFits && !upFits) continue;
            boolean upIsCloser = rest.compareSum(rest, unit) + (head & 1) > 0;
            set(upFits && (upIsCloser || !downFits) ? head + 1 : head, tens);
            return;
        }
    }

    private void set(long significand, int tens) {
        for (; significand != 0 && significand % 10 == 0; significand /= 10) tens++;
        digits = significand == 0 ? "" : Long.toString(significand);
        point = significand == 0 ? 1 : digits.length() + tens;
    }

    static boolean isNegative(double value) { return Native.doubleBits(value) < 0; }

    static String text(double value, boolean single) {
        if (Double.isNaN(value)) return "NaN";
        String sign = isNegative(value) ? "-" : "";
        if (Double.isInfinite(value)) return sign + "Infinity";
        Decimal decimal = new Decimal(Math.abs(value), single);
        boolean plain = decimal.exponent() >= -3 && decimal.exponent() < 7;
        int whole = plain ? decimal.point : 1;
        String number = sign + decimal.layout(whole, Math.max(decimal.digits.length() - whole, 1));
        return plain ? number : number + "E" + decimal.exponent();
    }

    /** The power of ten in scientific notation. */
    int exponent() { return point - 1; }

    /** Rounds half up to this many significant digits. */
    void round(int kept) {
        if (kept >= digits.length()) return;
        long head = 0;
        for (int i = 0; i < kept; i++) head = 10 * head + digit(i) - '0';
        set(digit(kept) >= '5' ? head + 1 : head, point - kept);
    }

    String fixed(int decimals) {
        round(point + decimals);
        return layout(point, decimals);
    }

    /** The digits with the point after `whole` of them. */
    String layout(int whole, int decimals) {
        StringBuilder text = new StringBuilder();
        for (int i = Math.min(0, whole - 1); i < whole + decimals; i++) {
            if (i == whole) text.append('.');
            text.append(digit(i));
        }
        return text.toString();
    }

    private char digit(int index) { return index >= 0 && index < digits.length() ? digits.charAt(index) : '0'; }
}
