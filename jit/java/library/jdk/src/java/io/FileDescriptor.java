package java.io;

import java.util.ArrayList;
import java.util.List;
import unbar.Console;
import unbar.Host;
import unbar.Native;

/** A handle of `unbar.Host`, or standard output or standard error. */
public final class FileDescriptor {
    public static final FileDescriptor in = new FileDescriptor(0, null);
    public static final FileDescriptor out = new FileDescriptor(0, new Console(false));
    public static final FileDescriptor err = new FileDescriptor(0, new Console(true));

    private final Console console;
    /** It is -1 once this is closed. Not in the JDK. */
    public volatile long handle;
    private List<Closeable> users;

    public FileDescriptor() { this(-1, null); }

    private FileDescriptor(long handle, Console console) {
        this.handle = handle;
        this.console = console;
    }

    public boolean valid() { return handle >= 0; }

    public void sync() throws SyncFailedException {
        if (console == null && Native.system(Host.SYNC, handle, 0, new byte[0]) < 0) throw new SyncFailedException("sync failed");
    }

    void open(String path, int flags) throws FileNotFoundException {
        long outcome = Host.onPath(Host.OPEN, flags, path);
        if (outcome < 0) throw new FileNotFoundException(path + " (" + Host.reason(outcome) + ")");
        handle = outcome;
    }

    /** Not in the JDK. */
    public void write(byte[] bytes, int from, int count) throws IOException {
        if (console != null && valid()) console.write(bytes, from, count);
        else Host.write(handle, bytes, from, count);
    }

    synchronized void attach(Closeable user) {
        if (users == null) users = new ArrayList<>();
        users.add(user);
    }

    /** Not public in the JDK. */
    public synchronized void close() throws IOException {
        if (handle > 0) Host.onHandle(Host.CLOSE, handle, 0);
        handle = -1;
    }

    synchronized void closeAll(Closeable releaser) throws IOException {
        List<Closeable> all = users;
        users = null;
        for (int i = 0; all != null && i < all.size(); i++) all.get(i).close();
        releaser.close();
    }
}
