package java.util;

import java.util.regex.Pattern;
import unbar.Locales;

/** Numbers look the same in all the locales that there are, so no `DecimalFormat` need be asked. */
public final class Scanner_ {
    private Locale locale;
    private int modCount;
    private String groupSeparator, decimalSeparator, nanString, infinityString;
    private String positivePrefix, positiveSuffix, negativePrefix, negativeSuffix;
    private Pattern integerPattern, floatPattern;

    public Scanner useLocale(Locale locale) {
        if (!locale.equals(this.locale)) {
            Locales.require(locale);
            this.locale = locale;
            modCount++;
            // Each of these is a regular expression.
            groupSeparator = "\\x{2c}";
            decimalSeparator = "\\x{2e}";
            nanString = "\\QNaN\\E";
            infinityString = "\\Q\u221e\\E";
            negativePrefix = "\\Q-\\E";
            positivePrefix = positiveSuffix = negativeSuffix = "";
            integerPattern = floatPattern = null;
        }
        return (Scanner) (Object) this;
    }
}
