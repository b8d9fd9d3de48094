package java.lang;

import java.io.InputStream;
import unbar.ProgramLoader;
import unbar.Resources;

/** There is one loader, which has the whole class path. */
public class ClassLoader_ {
    protected ClassLoader_(int marker) {}

    public static ClassLoader_ getSystemClassLoader() { return ProgramLoader.INSTANCE; }
    public static InputStream getSystemResourceAsStream(String name) { return Resources.open(name); }
    public InputStream getResourceAsStream(String name) { return Resources.open(name); }
    public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName(name, false, null); }
    public final ClassLoader getParent() { return null; }
    public String getName() { return "app"; }
}
