package java.nio.charset;

/** The JDK finds charsets by reflection, and through the module system. */
public abstract class Charset_ {
    private static native void checkName(String name);

    public static Charset defaultCharset() { return sun.nio.cs.UTF_8.INSTANCE; }

    private static Charset lookup(String name) {
        if (name == null) throw new IllegalArgumentException("Null charset name");
        Charset[] all = {
            StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII,
            StandardCharsets.UTF_16, StandardCharsets.UTF_16BE, StandardCharsets.UTF_16LE,
        };
        for (Charset charset : all) if (charset.name().equalsIgnoreCase(name)) return charset;
        for (Charset charset : all) {
            for (String alias : ((Charset_) (Object) charset).aliases) if (alias.equalsIgnoreCase(name)) return charset;
        }
        checkName(name);
        return null;
    }

    private String[] aliases;
}
