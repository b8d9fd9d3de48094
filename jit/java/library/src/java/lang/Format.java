package java.lang;

import java.math.BigInteger;
import java.util.IllegalFormatConversionException;
import java.util.MissingFormatArgumentException;
import java.util.UnknownFormatConversionException;
import java.util.function.Consumer;
import unbar.Support;

/** String.format, for the conversions s, S, b, B, c, C, d, o, x, X, f, e, E, g, G, n and %. */
final class Format {
    private final String format;
    private final Object[] values;
    /** Takes the text before a specifier that fails, or is null. */
    private final Consumer<String> partial;
    private final StringBuilder text = new StringBuilder();
    private int at;
    private int nextIndex;
    private int lastIndex = -1;

    // The specifier in hand. An absent number is -1.
    private int start;
    private int position;
    private String flags;
    private int width;
    private int precision;

    private Format(String format, Object[] values, Consumer<String> partial) {
        this.format = format;
        this.partial = partial;
        this.values = values;
    }

    static String apply(String format, Object[] values, Consumer<String> partial) {
        return new Format(format, values, partial).text();
    }

    private String text() {
        while (at < format.length()) {
            char c = format.charAt(at++);
            if (c == '%') text.append(specifier());
            else text.append(c);
        }
        return text.toString();
    }

    private char peek() { return at < format.length() ? format.charAt(at) : 0; }
    private boolean has(char flag) { return flags.indexOf(flag) >= 0; }
    private String source() { return format.substring(start - 1, Math.min(at, format.length())); }
    private Error refusal() { return Support.unsupported("the format specifier " + source()); }

    private boolean eat(char c) {
        boolean found = peek() == c;
        if (found) at++;
        return found;
    }

    private int number() {
        int from = at;
        while (peek() >= '0' && peek() <= '9') at++;
        return from == at ? -1 : Integer.parseInt(format.substring(from, at));
    }

    /** A malformed specifier further on comes first, since the JDK reads the whole format before it writes. */
    private RuntimeException failure(RuntimeException misfit) {
        while (at < format.length()) if (format.charAt(at++) == '%') readSpecifier();
        if (partial != null) partial.accept(text.toString());
        return misfit;
    }

    /** Returns the conversion. */
    private char readSpecifier() {
        start = at;
        position = number();
        if (position <= 0 || !eat('$')) {
            position = -1;
            at = start;
        }
        int from = at;
        while ("-#+ 0,(<".indexOf(peek()) >= 0) at++;
        flags = format.substring(from, at);
        width = number();
        precision = eat('.') ? number() : -1;
        char conversion = peek();
        at++;
        if (width < 0 && (has('-') || has('0')) || has('-') && has('0') || has('+') && has(' ')) throw refusal();
        if ("sSbBcCxXeEgGdof%".indexOf(conversion) >= 0 || conversion == 'n' && at == start + 1) return conversion;
        if ("hHaAtTn".indexOf(conversion) >= 0) throw refusal();
        throw new UnknownFormatConversionException(conversion == 0 ? "%" : String.valueOf(conversion));
    }

    private String specifier() {
        char conversion = readSpecifier();
        if (conversion == 'n') return "\n";
        if (conversion == '%') return pad(allow("-", false, "%"));
        String text = convert((char) (conversion | 32), argument());
        return pad(conversion < 'a' ? text.toUpperCase() : text);
    }

    private Object argument() {
        if (!has('<')) lastIndex = position > 0 ? position - 1 : nextIndex++;
        if (values == null) return null;
        if (lastIndex < 0 || lastIndex >= values.length) throw failure(new MissingFormatArgumentException(source()));
        return values[lastIndex];
    }

    /** Returns the text if the specifier has only these flags, and a precision only where it may. */
    private String allow(String allowed, boolean takesPrecision, String text) {
        for (char flag : flags.chars) if (flag != '<' && allowed.indexOf(flag) < 0) throw refusal();
        if (precision >= 0 && !takesPrecision) throw refusal();
        return text;
    }

    private String convert(char conversion, Object value) {
        if (conversion == 'b') {
            return clipped(String.valueOf(value instanceof Boolean truth ? truth.booleanValue() : value != null));
        }
        if (conversion == 's') return clipped(String.valueOf(String.valueOf(value)));
        if (value == null) return precision >= 0 && precision < 4 ? "null".substring(0, precision) : "null";
        int bits = value instanceof Integer ? 32 : value instanceof Long ? 64
                : value instanceof Short ? 16 : value instanceof Byte ? 8 : 0;
        if (conversion == 'c') {
            if (value instanceof Character c) return allow("-", false, c.toString());
            if (bits > 0 && bits < 64) return allow("-", false, Character.toString(((Number) value).intValue()));
        } else if ("dox".indexOf(conversion) >= 0) {
            if (bits > 0) return integer(conversion, ((Number) value).longValue(), bits);
            if (value instanceof BigInteger) return decimal(conversion, value.toString());
        } else if (value instanceof Double || value instanceof Float) {
            return floating(conversion, ((Number) value).doubleValue());
        }
        throw failure(new IllegalFormatConversionException(conversion, value.getClass()));
    }

    private String clipped(String text) {
        return allow("-", true, precision >= 0 && precision < text.length() ? text.substring(0, precision) : text);
    }

    private String decimal(char conversion, String number) {
        if (conversion != 'd') throw refusal();
        boolean negative = number.startsWith("-");
        return allow("-+ 0,(", false, signed(negative, grouped(number.substring(negative ? 1 : 0))));
    }

    private String integer(char conversion, long value, int bits) {
        if (conversion == 'd') return decimal(conversion, Long.toString(value));
        String digits = Long.toUnsignedString(value & -1L >>> 64 - bits, conversion == 'x' ? 16 : 8);
        return allow("-#0", false, filled(!has('#') ? "" : conversion == 'x' ? "0x" : "0", digits, ""));
    }

    private String floating(char conversion, double value) {
        if (Double.isNaN(value)) return "NaN";
        if (Double.isInfinite(value)) {
            flags = flags.replace("0", "");
            return signed(value < 0, "Infinity");
        }
        Decimal decimal = new Decimal(Math.abs(value), false);
        int decimals = precision < 0 ? 6 : precision;
        boolean plain = conversion == 'f';
        if (conversion == 'g') {
            int significant = Math.max(decimals, 1);
            decimal.round(significant);
            plain = decimal.exponent() >= -4 && decimal.exponent() < significant;
            decimals = significant - 1 - (plain ? decimal.exponent() : 0);
        }
        String digits = plain ? grouped(decimal.fixed(decimals)) : scientific(decimal, decimals);
        return allow(conversion == 'e' ? "-+ 0(" : "-+ 0,(", true, signed(Decimal.isNegative(value), digits));
    }

    private static String scientific(Decimal decimal, int decimals) {
        decimal.round(decimals + 1);
        int power = Math.abs(decimal.exponent());
        return decimal.layout(1, decimals) + (decimal.exponent() < 0 ? "e-" : "e+") + (power < 10 ? "0" : "") + power;
    }

    private String grouped(String digits) {
        if (!has(',')) return digits;
        StringBuilder text = new StringBuilder(digits);
        int point = digits.indexOf('.');
        for (int i = (point < 0 ? digits.length() : point) - 3; i > 0; i -= 3) text.insert(i, ",");
        return text.toString();
    }

    private String signed(boolean negative, String digits) {
        if (negative) return has('(') ? filled("(", digits, ")") : filled("-", digits, "");
        return filled(has('+') ? "+" : has(' ') ? " " : "", digits, "");
    }

    private String filled(String prefix, String digits, String suffix) {
        int zeros = has('0') ? width - prefix.length() - digits.length() - suffix.length() : 0;
        return prefix + "0".repeat(Math.max(zeros, 0)) + digits + suffix;
    }

    private String pad(String text) {
        String spaces = " ".repeat(Math.max(width - text.length(), 0));
        return has('-') ? text + spaces : spaces + text;
    }
}
