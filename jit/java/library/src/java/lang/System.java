package java.lang;

import java.io.PrintStream;
import java.util.Objects;
import unbar.Native;

public final class System {
    public static final PrintStream out = new PrintStream(false);
    public static final PrintStream err = new PrintStream(true);

    private System() {}

    public static long nanoTime() { return Native.nanoTime(); }
    public static long currentTimeMillis() { return Native.currentTimeMillis(); }
    public static void exit(int status) { Native.exit(status); }
    public static void gc() { Native.collect(); }
    public static String lineSeparator() { return "\n"; }
    public static String getProperty(String key) { return SystemProperties.get(key); }

    public static String getProperty(String key, String otherwise) {
        return Objects.toString(getProperty(key), otherwise);
    }

    public static int identityHashCode(Object object) { return object == null ? 0 : Native.identityHash(object); }

    public static void arraycopy(Object source, int from, Object target, int to, int count) {
        ArrayCopy.copy(source, from, target, to, count);
    }
}
