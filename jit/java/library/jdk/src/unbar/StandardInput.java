package unbar;

import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** `System.in`. It makes the JDK's stream at the first use, so that a program which reads nothing has none of it. */
public final class StandardInput extends InputStream {
    private InputStream stream;

    private synchronized InputStream stream() {
        if (stream == null) stream = new BufferedInputStream(new FileInputStream(FileDescriptor.in));
        return stream;
    }

    public int read() throws IOException { return stream().read(); }
    public int read(byte[] bytes, int from, int count) throws IOException { return stream().read(bytes, from, count); }
    public int available() throws IOException { return stream().available(); }
    public void close() throws IOException { stream().close(); }
    public void mark(int limit) { stream().mark(limit); }
    public void reset() throws IOException { stream().reset(); }
    public boolean markSupported() { return true; }
}
