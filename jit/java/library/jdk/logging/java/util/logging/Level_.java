package java.util.logging;

import java.util.Locale;

public class Level_ {
    private String name;

    /** In English, a level's name is its own. */
    private String computeLocalizedLevelName(Locale locale) { return name; }
}
