package java.lang;

import unbar.Support;

/** Decimal text to the nearest float or double, by exact long division. */
final class FloatParser {
    private FloatParser() {}

    static double parse(String input, boolean single) {
        String text = input.trim();
        if (text.isEmpty()) throw new NumberFormatException("empty String");
        String body = unsigned(text);
        if (body.equals("NaN")) return Double.NaN;
        if (body.startsWith("0x") || body.startsWith("0X")) throw Support.unsupported("the hexadecimal number " + text);
        double magnitude = body.equals("Infinity") ? Double.POSITIVE_INFINITY : magnitude(body, single);
        if (magnitude < 0) throw Digits.malformed(text, 10);
        return text.startsWith("-") ? -magnitude : magnitude;
    }

    private static String unsigned(String text) {
        return text.startsWith("-") || text.startsWith("+") ? text.substring(1) : text;
    }

    private static boolean isDigits(String text) {
        for (char c : text.chars) if (c < '0' || c > '9') return false;
        return !text.isEmpty();
    }

    /** The value of the text, or -1 if it is malformed. */
    private static double magnitude(String text, boolean single) {
        if (!text.isEmpty() && "fFdD".indexOf(text.charAt(text.length() - 1)) >= 0) {
            text = text.substring(0, text.length() - 1);
        }
        long tens = 0;
        int e = Math.max(text.indexOf('e'), text.indexOf('E'));
        if (e >= 0) {
            String exponent = unsigned(text.substring(e + 1));
            if (!isDigits(exponent)) return -1;
            for (char c : exponent.chars) tens = Math.min(10 * tens + c - '0', Integer.MAX_VALUE);
            if (text.charAt(e + 1) == '-') tens = -tens;
            text = text.substring(0, e);
        }
        int point = text.indexOf('.');
        if (point != text.lastIndexOf('.')) throw new NumberFormatException("multiple points");
        if (point >= 0) {
            text = text.substring(0, point).concat(text.substring(point + 1));
            tens -= text.length() - point;
        }
        if (!isDigits(text)) return -1;
        Natural digits = new Natural(0);
        for (char c : text.chars) digits.multiplyAdd(10, c - '0');
        if (digits.isZero() || tens + text.length() < -400) return 0;
        return tens > 400 ? Double.POSITIVE_INFINITY : nearest(digits, (int) tens, single);
    }

    private static double nearest(Natural digits, int tens, boolean single) {
        Natural rest = digits.scale(0, tens);
        Natural unit = new Natural(1).scale(0, -tens);
        // The value is rest / unit * 2^twos throughout, and that quotient is below two.
        int twos = rest.bitLength() - unit.bitLength();
        rest.scale(-twos, 0);
        unit.scale(twos, 0);
        int leastTwos = single ? -149 : -1074;
        if (twos < leastTwos - 1) return 0;
        long full = 1L << (single ? 23 : 52);
        long significand = 0;
        for (; significand < full && twos >= leastTwos; twos--) {
            significand = 2 * significand + rest.divide(unit);
            rest.scale(1, 0);
        }
        if (rest.compare(unit) + (significand & 1) > 0) significand++;
        return Math.scalb((double) significand, twos + 1);
    }
}
