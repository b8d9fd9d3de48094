package java.net;

import java.io.IOException;
import java.io.InputStream;
import unbar.Resources;

/** Only what `getResource` gives. The module holds the resource, so it has no path of its own. */
public final class URL {
    private final String name;

    private URL(String name, int marker) { this.name = name; }

    /** Not in the JDK. */
    public static URL ofResource(String name) { return new URL(name, 0); }

    public InputStream openStream() throws IOException { return Resources.open(name); }
    public boolean equals(Object other) { return other instanceof URL url && url.name.equals(name); }
    public int hashCode() { return name.hashCode(); }
    public String toExternalForm() { return "resource:/" + name; }
    public String toString() { return toExternalForm(); }
}
