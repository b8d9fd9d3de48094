package java.io;

public abstract class Writer implements Appendable, Closeable, Flushable {
    protected Writer() {}

    public abstract void write(char[] chars, int from, int count) throws IOException;

    public void write(int c) throws IOException { write(new char[] {(char) c}); }
    public void write(char[] chars) throws IOException { write(chars, 0, chars.length); }
    public void write(String text) throws IOException { write(text, 0, text.length()); }
    public Writer append(CharSequence text) throws IOException { write(String.valueOf(text)); return this; }
    public Writer append(char c) throws IOException { write(c); return this; }

    public void write(String text, int at, int count) throws IOException {
        write(text.substring(at, at + count).toCharArray(), 0, count);
    }

    static void checkOpen(boolean closed) throws IOException {
        if (closed) throw new IOException("Stream closed");
    }
}
