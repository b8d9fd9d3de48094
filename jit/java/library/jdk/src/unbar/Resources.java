package unbar;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.URL;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;

/** The files of the class path that the importer took into the module, and the classes that it found to be absent. */
public final class Resources {
    private Resources() {}

    /** Null if there is none. */
    public static InputStream open(String name) {
        int at = require(name);
        if (at < 0) return null;
        return new ByteArrayInputStream(Native.resources(), at + 4, ClassTable.number(Native.resources(), at));
    }

    /** Null if there is none. */
    public static URL locate(String name) { return require(name) < 0 ? null : URL.ofResource(name); }

    public static Enumeration<URL> locateAll(String name) {
        URL first = locate(name);
        if (first == null) return Collections.emptyEnumeration();
        if (isLeftOut(name)) throw Support.unsupported("getResources of " + name + ", which the class path has several times");
        return Collections.enumeration(Collections.singleton(first));
    }

    /** Whether the class path has a file of this name that the module lacks. */
    private static boolean isLeftOut(String name) { return hasNote("LeftOut", name); }

    public static boolean isBundleClass(String path) { return hasNote("BundleClass", path); }

    /** Negative only if the class path has no such file. */
    private static int require(String name) {
        int at = find(name);
        if (at >= 0 || !(name.endsWith(".class") ? !isAbsentClass(name) : isLeftOut(name))) return at;
        throw Support.unsupported("the resource " + name + ", whose name is no constant of the program");
    }

    public static boolean isAbsentClass(String name) { return hasNote("Absent", name); }

    /** The kinds are those of the importer's `Note`. */
    private static boolean hasNote(String kind, String name) { return find(kind + "\0" + name) >= 0; }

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
