package java.util;

import unbar.Locales;

/** Numbers look the same in all the locales that there are, so none of their data is needed. */
class Formatter$FormatSpecifier_ {
    private static final int PADS_WITH_ZEROS = 1 << 5;
    private static final int GROUPS = 1 << 6;

    // Release 17 has the first of these.
    private StringBuilder localizedMagnitude(StringBuilder out, CharSequence digits, int from, Formatter$Flags_ flags, int width, Locale locale) {
        return localizedMagnitude(null, out, digits, from, flags.valueOf(), width, locale);
    }

    private StringBuilder localizedMagnitude(Formatter owner, StringBuilder out, CharSequence digits, int from, int flags, int width, Locale locale) {
        if (locale != null) Locales.require(locale);
        StringBuilder number = new StringBuilder().append(digits, from, digits.length());
        int point = 0;
        while (point < number.length() && number.charAt(point) != '.') point++;
        while ((flags & GROUPS) != 0 && (point -= 3) > 0) number.insert(point, ',');
        if (out == null) out = new StringBuilder();
        while ((flags & PADS_WITH_ZEROS) != 0 && out.length() + number.length() < width) out.append('0');
        return out.append(number);
    }

    private char getZero(Locale locale) { return '0'; }
}
