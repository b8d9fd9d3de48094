package java.lang;

/** Integers to text and back. Magnitudes are kept negative, because the least value has no positive twin. */
final class Digits {
    private Digits() {}

    static boolean isRadix(int radix) { return radix >= Character.MIN_RADIX && radix <= Character.MAX_RADIX; }
    static char symbol(int digit) { return (char) (digit < 10 ? '0' + digit : 'a' + digit - 10); }

    /** Division by a constant compiles to a multiplication. */
    private static long divide(long value, int radix) { return radix == 10 ? value / 10 : value / radix; }

    static int length(long value, int radix) {
        int length = value < 0 ? 2 : 1;
        while ((value = divide(value, radix)) != 0) length++;
        return length;
    }

    /** Writes the text backwards from `end`. */
    static void write(long value, int radix, char[] chars, int end) {
        long rest = value < 0 ? value : -value;
        do {
            long quotient = divide(rest, radix);
            chars[--end] = symbol((int) (quotient * radix - rest));
            rest = quotient;
        } while (rest != 0);
        if (value < 0) chars[end - 1] = '-';
    }

    static String signed(long value, int radix) {
        if (!isRadix(radix)) radix = 10;
        char[] chars = new char[length(value, radix)];
        write(value, radix, chars, chars.length);
        return String.owning(chars);
    }

    static String unsigned(long value, int radix) {
        if (value >= 0) return signed(value, radix);
        if (!isRadix(radix)) radix = 10;
        long head = Long.divideUnsigned(value, radix);
        return signed(head, radix).concat(signed(value - head * radix, radix));
    }

    static long parse(String text, int radix, long least, long most) {
        if (text == null) throw new NumberFormatException("Cannot parse null string");
        if (!isRadix(radix)) {
            String side = radix < Character.MIN_RADIX ? " less than Character.MIN" : " greater than Character.MAX";
            throw new NumberFormatException("radix " + radix + side + "_RADIX");
        }
        boolean negative = text.startsWith("-");
        int at = negative || text.startsWith("+") ? 1 : 0;
        if (at == text.length()) throw malformed(text, radix);
        long limit = negative ? least : -most;
        long sum = 0;
        for (; at < text.length(); at++) {
            int digit = Character.digit(text.charAt(at), radix);
            if (digit < 0 || sum < (limit + digit) / radix) throw malformed(text, radix);
            sum = sum * radix - digit;
        }
        return negative ? sum : -sum;
    }

    static int parseNarrow(String text, int radix, int least, int most) {
        int value = Integer.parseInt(text, radix);
        if (value >= least && value <= most) return value;
        throw new NumberFormatException("Value out of range. Value:\"" + text + "\" Radix:" + radix);
    }

    static NumberFormatException malformed(String text, int radix) {
        String under = radix == 10 ? "" : " under radix " + radix;
        return new NumberFormatException("For input string: \"" + text + "\"" + under);
    }
}
