package java.io;

import java.nio.charset.Charset;
import unbar.Support;

public class OutputStreamWriter extends Writer {
    private final BufferedOutputStream out;
    /** The first half of a surrogate pair that a write cut in two, or nothing. */
    private String pending = "";
    private boolean closed;

    public OutputStreamWriter(OutputStream out) { this.out = new BufferedOutputStream(out); }
    public OutputStreamWriter(OutputStream out, String charset) { this(out, Charset.forName(charset)); }

    public OutputStreamWriter(OutputStream out, Charset charset) {
        this(out);
        if (charset != Charset.defaultCharset()) throw Support.unsupported("a writer in " + charset.name());
    }

    public synchronized void write(char[] chars, int from, int count) throws IOException {
        checkOpen(closed);
        String text = pending.concat(new String(chars, from, count));
        int whole = text.length();
        if (whole > 0 && Character.isHighSurrogate(text.charAt(whole - 1))) whole--;
        pending = text.substring(whole);
        out.write(text.substring(0, whole).getBytes());
    }

    public synchronized void flush() throws IOException {
        checkOpen(closed);
        out.flush();
    }

    public synchronized void close() throws IOException {
        if (closed) return;
        closed = true;
        out.write(pending.getBytes());
        out.close();
    }
}
