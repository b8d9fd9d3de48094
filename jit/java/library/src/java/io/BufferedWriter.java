package java.io;

import java.util.Objects;

public class BufferedWriter extends Writer {
    private final Writer out;
    private final StringBuilder buffer = new StringBuilder();
    private final int size;
    private boolean closed;

    public BufferedWriter(Writer out) { this(out, 8192); }

    public BufferedWriter(Writer out, int size) {
        if (size <= 0) throw new IllegalArgumentException("Buffer size <= 0");
        this.out = Objects.requireNonNull(out);
        this.size = size;
    }

    private void drain() throws IOException {
        checkOpen(closed);
        if (buffer.length() > 0) out.write(buffer.toString().toCharArray(), 0, buffer.length());
        buffer.setLength(0);
    }

    public synchronized void write(char[] chars, int from, int count) throws IOException {
        checkOpen(closed);
        if (buffer.append(chars, from, count).length() >= size) drain();
    }

    public void newLine() throws IOException { write('\n'); }

    public synchronized void flush() throws IOException {
        drain();
        out.flush();
    }

    public synchronized void close() throws IOException {
        if (closed) return;
        drain();
        closed = true;
        out.close();
    }
}
