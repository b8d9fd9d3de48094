package unbar;

/** Formats the messages of the JDK's exceptions, which use little of what `Formatter` can do. */
public final class Messages {
    private Messages() {}

    public static String format(String format, Object... values) {
        StringBuilder text = new StringBuilder();
        for (int at = 0, next = 0; at < format.length(); at++) {
            if (format.charAt(at) != '%') {
                text.append(format.charAt(at));
                continue;
            }
            int width = 0;
            for (at++; format.charAt(at) >= '0' && format.charAt(at) <= '9'; at++) width = 10 * width + format.charAt(at) - '0';
            char kind = format.charAt(at);
            String part = kind == '%' ? "%" : kind == 'n' ? "\n" : text(kind, values[next++]);
            for (; width > part.length(); width--) text.append('0');
            text.append(part);
        }
        return text.toString();
    }

    private static String text(char kind, Object value) {
        if (kind == 's' || kind == 'd' || kind == 'b' || kind == 'c' && value instanceof Character) return String.valueOf(value);
        if (kind != 'x' && kind != 'X') throw Support.unsupported("%" + kind + " in the message of an exception");
        int width = value instanceof Byte ? 8 : value instanceof Short ? 16 : value instanceof Integer ? 32 : 64;
        long bits = ((Number) value).longValue() & -1L >>> 64 - width;
        String digits = kind == 'x' ? "0123456789abcdef" : "0123456789ABCDEF";
        String text = "";
        do text = digits.charAt((int) bits & 15) + text;
        while ((bits >>>= 4) != 0);
        return text;
    }
}
