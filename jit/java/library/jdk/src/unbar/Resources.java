package unbar;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;

/** The files of the class path that the importer took into the module, and the classes that it found to be absent. */
public final class Resources {
    private Resources() {}

    /** Null if there is none. */
    public static InputStream open(String name) {
        int at = find(name);
        if (at < 0) return null;
        return new ByteArrayInputStream(Native.resources(), at + 4, ClassTable.number(Native.resources(), at));
    }

    /** The importer notes such a class as a resource that no file can be. */
    public static boolean isAbsentClass(String name) { return find("\0" + name) >= 0; }

    private static int find(String name) {
        byte[] all = Native.resources();
        byte[] wanted = Utf8.encode(name);
        for (int at = 0; at < all.length; ) {
            int contents = at + 4 + ClassTable.number(all, at);
            if (Arrays.equals(all, at + 4, contents, wanted, 0, wanted.length)) return contents;
            at = contents + 4 + ClassTable.number(all, contents);
        }
        return -1;
    }
}
