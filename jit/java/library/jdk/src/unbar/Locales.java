package unbar;

import java.util.Locale;

/** The locales whose data is in `java.base`: the root, English, and English of the United States. */
public final class Locales {
    private Locales() {}

    /** Gives whether it is English. */
    public static boolean require(Locale locale) {
        boolean isEnglish = locale.getLanguage().equals("en") && (locale.getCountry().isEmpty() || locale.getCountry().equals("US"));
        if (!isEnglish && !locale.getLanguage().isEmpty() || locale.hasExtensions() || locale.getVariant().equals("POSIX")) {
            throw Support.unsupported("the locale " + locale.getLanguage() + "_" + locale.getCountry());
        }
        return isEnglish;
    }
}
