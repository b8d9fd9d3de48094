package java.io;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import unbar.Native;

/** Standard output or standard error. No other stream can be made. */
public class PrintStream extends FilterOutputStream implements Appendable {
    private final boolean isError;
    private boolean closed;

    /** For System alone: the JDK has no such constructor, so no program can name it. */
    public PrintStream(boolean isError) {
        super(null);
        this.isError = isError;
    }

    private void send(byte[] bytes) {
        if (closed) return;
        if (isError) Native.writeError(bytes);
        else Native.write(bytes);
    }

    public void write(int b) { send(new byte[] {(byte) b}); }
    public void write(byte[] bytes) { send(bytes); }
    public void writeBytes(byte[] bytes) { send(bytes); }
    public void flush() {}
    public void close() { closed = true; }

    public void write(byte[] bytes, int from, int count) {
        Objects.checkFromIndexSize(from, count, bytes.length);
        send(Arrays.copyOfRange(bytes, from, from + count));
    }

    public void print(String value) { send(String.valueOf(value).getBytes()); }
    public void print(Object value) { print(String.valueOf(value)); }
    public void print(boolean value) { print(String.valueOf(value)); }
    public void print(char value) { print(String.valueOf(value)); }
    public void print(int value) { print(String.valueOf(value)); }
    public void print(long value) { print(String.valueOf(value)); }
    public void print(float value) { print(String.valueOf(value)); }
    public void print(double value) { print(String.valueOf(value)); }
    public void print(char[] value) { print(String.valueOf(value)); }

    public void println() { print("\n"); }
    public void println(String value) { print(String.valueOf(value).concat("\n")); }
    public void println(Object value) { println(String.valueOf(value)); }
    public void println(boolean value) { println(String.valueOf(value)); }
    public void println(char value) { println(String.valueOf(value)); }
    public void println(int value) { println(String.valueOf(value)); }
    public void println(long value) { println(String.valueOf(value)); }
    public void println(float value) { println(String.valueOf(value)); }
    public void println(double value) { println(String.valueOf(value)); }
    public void println(char[] value) { println(String.valueOf(value)); }

    private String formatted(String format, Object[] values) { return String.formatFor(this::print, format, values); }

    public PrintStream append(CharSequence text) { print(text); return this; }
    public PrintStream append(char c) { print(c); return this; }
    public PrintStream format(String format, Object... values) { return append(formatted(format, values)); }
    public PrintStream printf(String format, Object... values) { return format(format, values); }
    public PrintStream format(Locale locale, String format, Object... values) { return format(format, values); }
    public PrintStream printf(Locale locale, String format, Object... values) { return format(format, values); }
}
