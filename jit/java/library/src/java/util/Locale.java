package java.util;

import java.io.Serializable;

/** Only locales that format numbers alike, so whoever is given one may ignore it. */
public final class Locale implements Cloneable, Serializable {
    public static final Locale ROOT = new Locale("", "");
    public static final Locale ENGLISH = new Locale("en", "");
    public static final Locale US = new Locale("en", "US");

    private final String language;
    private final String country;

    private Locale(String language, String country) {
        this.language = language;
        this.country = country;
    }

    public Object clone() { return new Locale(language, country); }
    public boolean equals(Object other) { return other instanceof Locale && toString().equals(other.toString()); }
    public int hashCode() { return (language + country).toLowerCase().hashCode(); }
    public String toString() { return country.isEmpty() ? language : language + "_" + country; }
}
