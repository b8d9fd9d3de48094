package java.lang;

/** All of the JDK counts as one module, and all of the program as the unnamed one. */
public final class Module {
    static final Module BASE = new Module("java.base");
    static final Module UNNAMED = new Module(null);

    private final String name;

    private Module(String name) { this.name = name; }

    public boolean isNamed() { return name != null; }
    public String getName() { return name; }
    public ClassLoader getClassLoader() { return isNamed() ? null : ClassLoader.getSystemClassLoader(); }
    public String toString() { return isNamed() ? "module " + name : "unnamed module"; }
}
