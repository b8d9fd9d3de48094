package java.lang;

import java.util.HashMap;
import java.util.Map;

/** Only its name is known. */
public class Package {
    private static final Map<String, Package> ALL = new HashMap<>();

    private final String name;

    private Package(String name) { this.name = name; }

    static synchronized Package named(String name) {
        if (!ALL.containsKey(name)) ALL.put(name, new Package(name));
        return ALL.get(name);
    }

    public String getName() { return name; }
    public int hashCode() { return name.hashCode(); }
    public String toString() { return "package " + name; }
}
