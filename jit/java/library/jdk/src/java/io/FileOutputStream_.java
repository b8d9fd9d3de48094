package java.io;

import java.nio.channels.FileChannel;
import unbar.Host;
import unbar.HostChannel;

public abstract class FileOutputStream_ extends OutputStream {
    private FileDescriptor fd;
    private volatile FileChannel channel;

    private void open0(String name, boolean appends) throws FileNotFoundException {
        fd.open(name, Host.WRITES | Host.CREATES | (appends ? Host.APPENDS : Host.TRUNCATES));
    }

    public void write(int b) throws IOException { fd.write(new byte[] {(byte) b}, 0, 1); }
    public void write(byte[] bytes) throws IOException { fd.write(bytes, 0, bytes.length); }
    public void write(byte[] bytes, int from, int count) throws IOException { fd.write(bytes, from, count); }

    public synchronized FileChannel getChannel() {
        if (channel == null) channel = new HostChannel(fd, false, true, this);
        return channel;
    }
}
