package java.io;

import java.util.Locale;
import java.util.Objects;

public class PrintWriter extends Writer {
    private final Writer out;
    private final boolean flushesLines;
    private boolean closed;

    public PrintWriter(OutputStream out) { this(out, false); }
    public PrintWriter(OutputStream out, boolean flushesLines) { this(new OutputStreamWriter(out), flushesLines); }
    public PrintWriter(Writer out) { this(out, false); }

    public PrintWriter(Writer out, boolean flushesLines) {
        this.out = Objects.requireNonNull(out);
        this.flushesLines = flushesLines;
    }

    private interface Action {
        void run() throws IOException;
    }

    /** A PrintWriter never throws IOException, and ignores everything once it is closed. */
    private void quietly(Action action) {
        try {
            if (!closed) action.run();
        } catch (IOException ignored) {
            // Only checkError, which is absent, could tell.
        }
    }

    public void write(char[] chars, int from, int count) { quietly(() -> out.write(chars, from, count)); }
    public void write(String text) { quietly(() -> out.write(text)); }
    public void flush() { quietly(out::flush); }

    public void close() {
        quietly(out::close);
        closed = true;
    }

    private PrintWriter writeLine(String text) {
        write(text);
        if (flushesLines) flush();
        return this;
    }

    public void print(String value) { write(String.valueOf(value)); }
    public void print(Object value) { print(String.valueOf(value)); }
    public void print(boolean value) { print(String.valueOf(value)); }
    public void print(char value) { print(String.valueOf(value)); }
    public void print(int value) { print(String.valueOf(value)); }
    public void print(long value) { print(String.valueOf(value)); }
    public void print(float value) { print(String.valueOf(value)); }
    public void print(double value) { print(String.valueOf(value)); }
    public void print(char[] value) { print(String.valueOf(value)); }

    public void println() { writeLine("\n"); }
    public void println(String value) { writeLine(String.valueOf(value).concat("\n")); }
    public void println(Object value) { println(String.valueOf(value)); }
    public void println(boolean value) { println(String.valueOf(value)); }
    public void println(char value) { println(String.valueOf(value)); }
    public void println(int value) { println(String.valueOf(value)); }
    public void println(long value) { println(String.valueOf(value)); }
    public void println(float value) { println(String.valueOf(value)); }
    public void println(double value) { println(String.valueOf(value)); }
    public void println(char[] value) { println(String.valueOf(value)); }

    private String formatted(String format, Object[] values) { return String.formatFor(this::print, format, values); }

    public PrintWriter append(CharSequence text) { print(text); return this; }
    public PrintWriter append(char c) { print(c); return this; }
    public PrintWriter format(String format, Object... values) { return writeLine(formatted(format, values)); }
    public PrintWriter printf(String format, Object... values) { return format(format, values); }
    public PrintWriter format(Locale locale, String format, Object... values) { return format(format, values); }
    public PrintWriter printf(Locale locale, String format, Object... values) { return format(format, values); }
}
