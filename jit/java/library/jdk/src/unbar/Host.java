package unbar;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Files, standard input and the environment, through the IR's `@unbar.system`. An outcome below zero is minus an errno. */
public final class Host {
    // The operations on a handle.
    public static final int CLOSE = 0;
    private static final int READ = 1;
    private static final int WRITE = 2;
    public static final int SEEK = 3;
    public static final int SIZE = 4;
    public static final int SET_SIZE = 5;
    public static final int SYNC = 6;
    public static final int AVAILABLE = 7;
    // Those on a path.
    public static final int OPEN = 8;
    private static final int STATUS = 9;
    public static final int LIST = 10;
    public static final int REAL_PATH = 11;
    public static final int MAKE_FOLDER = 12;
    public static final int REMOVE = 13;
    public static final int RENAME = 14;
    public static final int ACCESS = 15;
    public static final int SET_MODIFIED = 16;
    public static final int SET_PERMISSIONS = 20;
    // The others.
    private static final int ENVIRONMENT = 17;
    private static final int CURRENT_FOLDER = 18;
    private static final int ERROR_TEXT = 19;
    private static final int ARCHITECTURE = 21;

    // The flags of OPEN.
    public static final int READS = 1;
    public static final int WRITES = 2;
    public static final int CREATES = 4;
    public static final int IS_NEW = 8;
    public static final int TRUNCATES = 16;
    public static final int APPENDS = 32;

    // The outcomes that have a meaning of their own.
    public static final int IS_ABSENT = -2;
    public static final int IS_DENIED = -13;
    public static final int EXISTS = -17;
    public static final int CROSSES_DEVICES = -18;
    public static final int IS_NO_FOLDER = -20;
    public static final int IS_NOT_EMPTY = -39;

    /** The most that one call reads or writes, since its bytes are copied. */
    static final int CHUNK = 1 << 16;

    private Host() {}

    /** The JDK's, as in 25. */
    public static int release() {
        byte[] version = Native.jdkVersion();
        return 10 * (version[0] - '0') + version[1] - '0';
    }

    public static boolean isBefore(int release) { return release() < release; }

    public static long onPath(int operation, long number, String path) { return onPath(operation, number, 0, path); }

    public static long onPath(int operation, long number, int permissions, String path) {
        return Native.system(operation, number, permissions, Utf8.encode(path));
    }

    public static long onHandle(int operation, long handle, long number) throws IOException {
        return checked(Native.system(operation, open(handle), number, new byte[0]));
    }

    private static long open(long handle) throws IOException {
        if (handle < 0) throw new IOException("Stream Closed");
        return handle;
    }

    public static long checked(long outcome) throws IOException {
        if (outcome < 0) throw new IOException(reason(outcome));
        return outcome;
    }

    /** Gives -1 at the end, as a stream does. */
    public static int read(long handle, byte[] bytes, int from, int count) throws IOException {
        Objects.checkFromIndexSize(from, count, bytes.length);
        if (count == 0) return 0;
        byte[] part = new byte[Math.min(count, CHUNK)];
        int got = (int) checked(Native.system(READ, open(handle), 0, part));
        Native.arraycopy(part, 0, bytes, from, got);
        return got == 0 ? -1 : got;
    }

    public static int read(long handle) throws IOException {
        byte[] one = new byte[1];
        return read(handle, one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    public static void write(long handle, byte[] bytes, int from, int count) throws IOException {
        Objects.checkFromIndexSize(from, count, bytes.length);
        for (int end = from + count; from < end; from += Math.min(end - from, CHUNK)) {
            checked(Native.system(WRITE, open(handle), 0, Arrays.copyOfRange(bytes, from, from + Math.min(end - from, CHUNK))));
        }
    }

    /** Reads and closes the handle that an operation gave. */
    public static byte[] answer(long handle) {
        byte[] bytes = new byte[(int) Native.system(SIZE, handle, 0, new byte[0])];
        Native.system(READ, handle, 0, bytes);
        Native.system(CLOSE, handle, 0, new byte[0]);
        return bytes;
    }

    /** The texts of an answer, which each end in a zero. */
    public static List<String> texts(byte[] bytes) {
        List<String> all = new ArrayList<>();
        for (int start = 0, at = 0; at < bytes.length; at++) {
            if (bytes[at] != 0) continue;
            all.add(new String(bytes, start, at - start, StandardCharsets.UTF_8));
            start = at + 1;
        }
        return all;
    }

    /** Null if there is none. It decodes no other variable, since those may not be UTF-8. */
    public static String variable(String name) {
        byte[] all = environment();
        byte[] wanted = Utf8.encode(name + "=");
        for (int start = 0, at = 0; at < all.length; at++) {
            if (all[at] != 0) continue;
            int same = 0;
            while (same < wanted.length && start + same < at && all[start + same] == wanted[same]) same++;
            if (same == wanted.length) return Utf8.decode(Arrays.copyOfRange(all, start + same, at));
            start = at + 1;
        }
        return null;
    }

    public static byte[] environment() { return answer(onPath(ENVIRONMENT, 0, "")); }
    public static String architecture() { return Utf8.decode(answer(onPath(ARCHITECTURE, 0, ""))); }
    public static String reason(long outcome) { return Utf8.decode(answer(onPath(ERROR_TEXT, -outcome, ""))); }

    public static String currentFolder() {
        long outcome = onPath(CURRENT_FOLDER, 0, "");
        return outcome < 0 ? "/" : Utf8.decode(answer(outcome));
    }

    /** What `stat` tells of a file. Unless `outcome` is below zero, the rest is set. */
    public static final class Status {
        public final long outcome;
        private final byte[] figures;

        public Status(String path, boolean followsLinks) {
            outcome = onPath(STATUS, followsLinks ? 1 : 0, path);
            figures = outcome < 0 ? new byte[40] : answer(outcome);
        }

        private long figure(int index) { return Memory.get(figures, Memory.ARRAY_BASE + 8 * index, 8); }

        public boolean isFolder() { return (figure(0) & 0xf000) == 0x4000; }
        public boolean isFile() { return (figure(0) & 0xf000) == 0x8000; }
        public boolean isLink() { return (figure(0) & 0xf000) == 0xa000; }
        public int permissions() { return (int) figure(0) & 0777; }
        public long size() { return figure(1); }
        public long modifiedNanoseconds() { return figure(2); }
        public String identity() { return figure(3) + ":" + figure(4); }
    }
}
