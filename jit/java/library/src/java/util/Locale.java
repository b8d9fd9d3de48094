package java.util;

/** Only locales that format numbers alike, so whoever is given one may ignore it. */
public final class Locale {
    public static final Locale ROOT = new Locale("");
    public static final Locale ENGLISH = new Locale("en");
    public static final Locale US = new Locale("en_US");

    private final String name;

    private Locale(String name) { this.name = name; }

    public String toString() { return name; }
}
