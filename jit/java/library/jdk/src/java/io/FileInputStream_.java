package java.io;

import java.nio.channels.FileChannel;
import unbar.Host;
import unbar.HostChannel;
import unbar.Native;

public abstract class FileInputStream_ extends InputStream {
    private FileDescriptor fd;
    private volatile FileChannel channel;

    private void open0(String name) throws FileNotFoundException { fd.open(name, Host.READS); }
    private int read0() throws IOException { return Host.read(fd.handle); }
    private int readBytes(byte[] bytes, int from, int count) throws IOException { return Host.read(fd.handle, bytes, from, count); }
    private long length0() throws IOException { return isRegularFile0(fd) ? Host.onHandle(Host.SIZE, fd.handle, 0) : 0; }
    private long position0() throws IOException { return isRegularFile0(fd) ? Host.onHandle(Host.SEEK, fd.handle, -1) : 0; }
    private boolean isRegularFile0(FileDescriptor it) { return Native.system(Host.SEEK, it.handle, -1, new byte[0]) >= 0; }
    private int available0() throws IOException { return (int) Math.min(Host.onHandle(Host.AVAILABLE, fd.handle, 0), Integer.MAX_VALUE); }

    private long skip0(long count) throws IOException {
        if (!isRegularFile0(fd)) return Math.max(readBytes(new byte[8192], 0, (int) Math.min(Math.max(count, 0), 8192)), 0);
        if (position0() + count < 0) throw new IOException("Invalid argument");
        Host.onHandle(Host.SEEK, fd.handle, position0() + count);
        return count;
    }

    public synchronized FileChannel getChannel() {
        if (channel == null) channel = new HostChannel(fd, true, false, this);
        return channel;
    }
}
