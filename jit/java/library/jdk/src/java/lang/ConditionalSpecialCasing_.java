package java.lang;

import java.util.Locale;

final class ConditionalSpecialCasing_ {
    private static native boolean isCased(int c);

    /** Whether a sigma ends a word. It looks past marks and apostrophes, where the JDK finds words by their rules. */
    private static boolean isFinalCased(String text, int index, Locale locale) {
        return hasCased(text, index - 1, -1) && !hasCased(text, index + 1, 1);
    }

    private static boolean hasCased(String text, int at, int step) {
        for (; at >= 0 && at < text.length(); at += step) {
            char c = text.charAt(at);
            if (isCased(c)) return true;
            if (c != '\'' && !Character.isLetterOrDigit(c) && Character.getType(c) != Character.NON_SPACING_MARK) break;
        }
        return false;
    }
}
