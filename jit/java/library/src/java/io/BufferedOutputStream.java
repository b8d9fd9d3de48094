package java.io;

public class BufferedOutputStream extends FilterOutputStream {
    private final byte[] buffer;
    private int used;

    public BufferedOutputStream(OutputStream out) { this(out, 8192); }

    public BufferedOutputStream(OutputStream out, int size) {
        super(out);
        if (size <= 0) throw new IllegalArgumentException("Buffer size <= 0");
        buffer = new byte[size];
    }

    private void drain() throws IOException {
        if (used > 0) out.write(buffer, 0, used);
        used = 0;
    }

    public synchronized void write(int b) throws IOException {
        if (used == buffer.length) drain();
        buffer[used++] = (byte) b;
    }

    public synchronized void write(byte[] bytes, int from, int count) throws IOException {
        if (count > buffer.length - used) drain();
        if (count >= buffer.length) {
            out.write(bytes, from, count);
        } else {
            System.arraycopy(bytes, from, buffer, used, count);
            used += count;
        }
    }

    public synchronized void flush() throws IOException {
        drain();
        out.flush();
    }
}
