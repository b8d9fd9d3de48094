package java.text;

import java.util.Locale;
import unbar.Locales;

/** `String.format` needs these, and would otherwise bring in all the data for dates. */
public class DecimalFormatSymbols_ {
    private Locale locale;
    private char zeroDigit, digit, groupingSeparator, monetaryGroupingSeparator, decimalSeparator, monetarySeparator;
    private char patternSeparator, percent, perMill, minusSign, exponential;
    private String percentText, perMillText, minusSignText, exponentialSeparator, infinity, NaN;

    public static DecimalFormatSymbols getInstance(Locale locale) { return new DecimalFormatSymbols(locale); }

    private void initialize(Locale locale) {
        Locales.require(locale);
        this.locale = locale;
        zeroDigit = '0';
        digit = '#';
        groupingSeparator = monetaryGroupingSeparator = ',';
        decimalSeparator = monetarySeparator = '.';
        patternSeparator = ';';
        percent = (percentText = "%").charAt(0);
        perMill = (perMillText = "\u2030").charAt(0);
        minusSign = (minusSignText = "-").charAt(0);
        exponential = (exponentialSeparator = "E").charAt(0);
        infinity = "\u221e";
        NaN = "NaN";
    }
}
