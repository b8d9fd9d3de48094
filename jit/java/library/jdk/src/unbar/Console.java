package unbar;

import java.io.OutputStream;
import java.io.PrintStream_;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;

/** Standard output or standard error, in UTF-8. The VM buffers it. */
public final class Console extends PrintStream_ {
    private final boolean isError;
    private boolean isClosed;
    /** The first half of a surrogate pair whose second is yet to be printed, or 0. */
    private char pending;

    /** `PrintStream` takes a stream that is null for a closed one, and never writes to it. */
    private static final class Unused extends OutputStream {
        public void write(int b) { throw new IllegalStateException(); }
    }

    public Console(boolean isError) {
        super(new Unused(), 0);
        this.isError = isError;
    }

    private void emit(byte[] bytes) {
        if (isClosed) setError();
        else if (isError) Native.writeError(bytes);
        else Native.write(bytes);
    }

    public synchronized void print(String text) {
        if (text == null) text = "null";
        if (pending != 0) text = pending + text;
        int last = text.length() - 1;
        pending = last >= 0 && Character.isHighSurrogate(text.charAt(last)) ? text.charAt(last) : 0;
        emit(Utf8.encode(pending == 0 ? text : text.substring(0, last)));
    }

    public synchronized void println(String text) {
        print(text);
        println();
    }

    public void println() { print("\n"); }
    public void print(boolean x) { print(String.valueOf(x)); }
    public void print(char x) { print(String.valueOf(x)); }
    public void print(int x) { print(String.valueOf(x)); }
    public void print(long x) { print(String.valueOf(x)); }
    public void print(float x) { print(String.valueOf(x)); }
    public void print(double x) { print(String.valueOf(x)); }
    public void print(char[] x) { print(String.valueOf(x)); }
    public void print(Object x) { print(String.valueOf(x)); }
    public void println(boolean x) { println(String.valueOf(x)); }
    public void println(char x) { println(String.valueOf(x)); }
    public void println(int x) { println(String.valueOf(x)); }
    public void println(long x) { println(String.valueOf(x)); }
    public void println(float x) { println(String.valueOf(x)); }
    public void println(double x) { println(String.valueOf(x)); }
    public void println(char[] x) { println(String.valueOf(x)); }
    public void println(Object x) { println(String.valueOf(x)); }

    public synchronized void write(int b) { emit(new byte[] {(byte) b}); }

    public synchronized void write(byte[] bytes, int from, int count) {
        Objects.checkFromIndexSize(from, count, bytes.length);
        emit(count == bytes.length ? bytes : Arrays.copyOfRange(bytes, from, from + count));
    }

    public void flush() {}
    public synchronized void close() { isClosed = true; }
    public Charset charset() { return StandardCharsets.UTF_8; }
}
