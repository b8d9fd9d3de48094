package java.text;

import java.util.Currency;
import java.util.Currency_;
import java.util.Locale;
import unbar.Locales;

/** `String.format` needs these, and would otherwise bring in all the data for dates. */
public class DecimalFormatSymbols_ {
    private Locale locale;
    private char zeroDigit, digit, groupingSeparator, monetaryGroupingSeparator, decimalSeparator, monetarySeparator;
    private char patternSeparator, percent, perMill, minusSign, exponential;
    private String percentText, perMillText, minusSignText, exponentialSeparator, infinity, NaN;
    private String currencySymbol, intlCurrencySymbol;
    private Currency currency;
    private volatile boolean currencyInitialized;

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

    private void initializeCurrency(Locale locale) {
        if (currencyInitialized) return;
        if (locale.getCountry().isEmpty()) useNoCurrency();
        else if (Locales.require(locale)) use(Currency_.known("USD", 2, 840), "$");
        else useCurrencyOfCountry(locale);
    }

    /** The locale has a country and no language. The library makes no such locale by itself. */
    private void useCurrencyOfCountry(Locale locale) {
        Currency found;
        try {
            found = Currency.getInstance(locale);
        } catch (IllegalArgumentException unknownCountry) {
            found = null;
        }
        if (found == null) useNoCurrency();
        else use(found, found.getSymbol(locale));
    }

    private void useNoCurrency() { use(Currency_.known("XXX", -1, 999), "\u00a4"); }

    private void use(Currency chosen, String symbol) {
        currency = chosen;
        currencySymbol = symbol;
        intlCurrencySymbol = chosen.getCurrencyCode();
        currencyInitialized = true;
    }
}
