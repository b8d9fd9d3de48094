package unbar;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Objects;

/** A file's channel. It neither maps nor locks, and an interruption does not close it. */
public final class HostChannel extends FileChannel {
    private final FileDescriptor file;
    private final boolean reads;
    private final boolean writes;
    /** The stream that it was got from, or null. */
    private final Closeable owner;

    public HostChannel(FileDescriptor file, boolean reads, boolean writes, Closeable owner) {
        this.file = file;
        this.reads = reads;
        this.writes = writes;
        this.owner = owner;
    }

    private long handle() throws IOException {
        if (!isOpen() || !file.valid()) throw new ClosedChannelException();
        return file.handle;
    }

    protected void implCloseChannel() throws IOException {
        if (owner != null) owner.close();
        else file.close();
    }

    public synchronized int read(ByteBuffer target) throws IOException {
        long handle = handle();
        if (!reads) throw new NonReadableChannelException();
        byte[] bytes = new byte[Math.min(target.remaining(), Host.CHUNK)];
        int count = Host.read(handle, bytes, 0, bytes.length);
        if (count > 0) target.put(bytes, 0, count);
        return count;
    }

    public synchronized int write(ByteBuffer source) throws IOException {
        handle();
        if (!writes) throw new NonWritableChannelException();
        byte[] bytes = new byte[source.remaining()];
        source.get(bytes);
        file.write(bytes, 0, bytes.length);
        return bytes.length;
    }

    public synchronized long read(ByteBuffer[] targets, int from, int count) throws IOException {
        Objects.checkFromIndexSize(from, count, targets.length);
        long total = 0;
        for (int i = from; i < from + count; i++) {
            int got = read(targets[i]);
            if (got < 0) return total > 0 ? total : -1;
            total += got;
            if (targets[i].hasRemaining()) break;
        }
        return total;
    }

    public synchronized long write(ByteBuffer[] sources, int from, int count) throws IOException {
        Objects.checkFromIndexSize(from, count, sources.length);
        long total = 0;
        for (int i = from; i < from + count; i++) total += write(sources[i]);
        return total;
    }

    public int read(ByteBuffer target, long position) throws IOException { return at(position, target, false); }
    public int write(ByteBuffer source, long position) throws IOException { return at(position, source, true); }

    private synchronized int at(long position, ByteBuffer buffer, boolean isWrite) throws IOException {
        long before = position();
        position(position);
        try {
            return isWrite ? write(buffer) : read(buffer);
        } finally {
            position(before);
        }
    }

    public synchronized long position() throws IOException { return Host.onHandle(Host.SEEK, handle(), -1); }
    public long size() throws IOException { return Host.onHandle(Host.SIZE, handle(), 0); }
    public void force(boolean withMetadata) throws IOException { Host.onHandle(Host.SYNC, handle(), 0); }

    public synchronized FileChannel position(long position) throws IOException {
        if (position < 0) throw new IllegalArgumentException("Negative position");
        Host.onHandle(Host.SEEK, handle(), position);
        return this;
    }

    public synchronized FileChannel truncate(long size) throws IOException {
        if (size < 0) throw new IllegalArgumentException("Negative size");
        if (!writes) throw new NonWritableChannelException();
        if (size < size()) Host.onHandle(Host.SET_SIZE, handle(), size);
        return position() > size ? position(size) : this;
    }

    public long transferTo(long position, long count, WritableByteChannel target) throws IOException {
        long done = 0;
        while (done < count) {
            ByteBuffer part = ByteBuffer.allocate((int) Math.min(count - done, Host.CHUNK));
            if (read(part, position + done) <= 0) break;
            for (part.flip(); part.hasRemaining(); ) done += target.write(part);
        }
        return done;
    }

    public long transferFrom(ReadableByteChannel source, long position, long count) throws IOException {
        long done = 0;
        while (done < count) {
            ByteBuffer part = ByteBuffer.allocate((int) Math.min(count - done, Host.CHUNK));
            if (source.read(part) <= 0) break;
            done += write(part.flip(), position + done);
        }
        return done;
    }

    public MappedByteBuffer map(MapMode mode, long position, long size) { throw Support.unsupported("mapped files"); }
    public FileLock lock(long position, long size, boolean isShared) { throw Support.unsupported("file locks"); }
    public FileLock tryLock(long position, long size, boolean isShared) { throw Support.unsupported("file locks"); }
}
