package java.text;

import java.text.spi.NumberFormatProvider;
import java.util.Locale;
import sun.util.locale.provider.LocaleProviderAdapter;

/**
 * The JDK makes every kind in one method, which brings the compact kind and its streams to all the others.
 * Plain numbers and percentages look the same in all the locales that there are, so they need no provider.
 */
public abstract class NumberFormat_ {
    public static NumberFormat getInstance() { return getNumberInstance(); }
    public static NumberFormat getNumberInstance() { return getNumberInstance(defaultLocale()); }
    public static NumberFormat getIntegerInstance() { return getIntegerInstance(defaultLocale()); }
    public static NumberFormat getPercentInstance() { return getPercentInstance(defaultLocale()); }
    public static NumberFormat getCurrencyInstance() { return getCurrencyInstance(defaultLocale()); }

    public static NumberFormat getInstance(Locale locale) { return getNumberInstance(locale); }
    public static NumberFormat getNumberInstance(Locale locale) { return new DecimalFormat("#,##0.###", new DecimalFormatSymbols(locale)); }
    public static NumberFormat getPercentInstance(Locale locale) { return new DecimalFormat("#,##0%", new DecimalFormatSymbols(locale)); }

    public static NumberFormat getIntegerInstance(Locale locale) {
        NumberFormat format = getNumberInstance(locale);
        format.setParseIntegerOnly(true);
        format.setMaximumFractionDigits(0);
        return format;
    }

    public static NumberFormat getCurrencyInstance(Locale locale) {
        return LocaleProviderAdapter.getAdapter(NumberFormatProvider.class, locale).getNumberFormatProvider().getCurrencyInstance(locale);
    }

    private static Locale defaultLocale() { return Locale.getDefault(Locale.Category.FORMAT); }
}
