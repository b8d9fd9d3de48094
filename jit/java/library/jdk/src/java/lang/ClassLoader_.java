package java.lang;

import java.io.InputStream;
import java.net.URL;
import java.util.Enumeration;
import unbar.ProgramLoader;
import unbar.Resources;

/** There is one loader, which has the whole class path. */
public class ClassLoader_ {
    protected ClassLoader_(int marker) {}

    public static ClassLoader_ getSystemClassLoader() { return ProgramLoader.INSTANCE; }
    public static InputStream getSystemResourceAsStream(String name) { return Resources.open(name); }
    public InputStream getResourceAsStream(String name) { return Resources.open(name); }
    public static URL getSystemResource(String name) { return Resources.locate(name); }
    public URL getResource(String name) { return Resources.locate(name); }
    public static Enumeration<URL> getSystemResources(String name) { return Resources.locateAll(name); }
    public Enumeration<URL> getResources(String name) { return Resources.locateAll(name); }
    public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName(name, false, null); }
    public final ClassLoader getParent() { return null; }
    public String getName() { return "app"; }
}
