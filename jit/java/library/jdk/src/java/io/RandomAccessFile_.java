package java.io;

import java.nio.channels.FileChannel;
import unbar.Host;
import unbar.HostChannel;

/** The natives of release 17 have no zero after their names. Their callers in later releases add nothing that matters. */
public abstract class RandomAccessFile_ implements Closeable {
    private FileDescriptor fd;
    private boolean rw;
    private volatile FileChannel channel;

    private void open0(String name, int mode) throws FileNotFoundException {
        fd.open(name, rw ? Host.READS | Host.WRITES | Host.CREATES : Host.READS);
    }

    private int read0() throws IOException { return Host.read(fd.handle); }
    private int readBytes(byte[] bytes, int from, int count) throws IOException { return Host.read(fd.handle, bytes, from, count); }
    private void write0(int b) throws IOException { writeBytes(new byte[] {(byte) b}, 0, 1); }
    private void writeBytes(byte[] bytes, int from, int count) throws IOException { fd.write(bytes, from, count); }
    public long getFilePointer() throws IOException { return Host.onHandle(Host.SEEK, fd.handle, -1); }
    private void seek0(long position) throws IOException { Host.onHandle(Host.SEEK, fd.handle, position); }
    public long length() throws IOException { return Host.onHandle(Host.SIZE, fd.handle, 0); }

    public void setLength(long length) throws IOException {
        Host.onHandle(Host.SET_SIZE, fd.handle, length);
        if (getFilePointer() > length) seek0(length);
    }

    public final synchronized FileChannel getChannel() {
        if (channel == null) channel = new HostChannel(fd, true, rw, this);
        return channel;
    }
}
