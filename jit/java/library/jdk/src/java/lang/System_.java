package java.lang;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import unbar.Console;
import unbar.Host;
import unbar.Native;
import unbar.StandardInput;

public final class System_ {
    public static native void setJavaLangAccess();
    private static native void checkKey(String key);

    public static InputStream in = new StandardInput();
    public static PrintStream out = (PrintStream) (Object) new Console(false);
    public static PrintStream err = (PrintStream) (Object) new Console(true);

    public static void setIn(InputStream stream) { in = stream; }
    public static void setOut(PrintStream stream) { out = stream; }
    public static void setErr(PrintStream stream) { err = stream; }

    public static long nanoTime() { return Native.nanoTime(); }
    public static long currentTimeMillis() { return Native.currentTimeMillis(); }
    public static String lineSeparator() { return "\n"; }
    public static int identityHashCode(Object object) { return object == null ? 0 : Native.identityHash(object); }

    public static void arraycopy(Object source, int from, Object target, int to, int count) {
        ArrayCopy.copy(source, from, target, to, count);
    }

    public static String getProperty(String key) { return getProperty(key, null); }
    public static Properties getProperties() { return unbar.SystemProperties.all(); }
    public static void setProperties(Properties all) { unbar.SystemProperties.replace(all); }

    public static String getProperty(String key, String otherwise) {
        checkKey(key);
        String value = unbar.SystemProperties.get(key);
        return value != null ? value : otherwise;
    }

    public static String setProperty(String key, String value) {
        checkKey(key);
        return (String) getProperties().setProperty(key, value);
    }

    public static String clearProperty(String key) {
        checkKey(key);
        return (String) getProperties().remove(key);
    }

    public static String getenv(String name) { return Host.variable(Objects.requireNonNull(name)); }

    public static Map<String, String> getenv() {
        Map<String, String> all = new HashMap<>();
        for (String pair : Host.texts(Host.environment())) {
            all.putIfAbsent(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        return Collections.unmodifiableMap(all);
    }
}
