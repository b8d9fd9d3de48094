package sun.util.resources;

import java.util.Locale;
import java.util.ResourceBundle;
import java.util.ResourceBundle_;
import unbar.Locales;

/** Each kind of data is made by name here, so that a program has only the kinds that it reads. */
public class LocaleData_ {
    public ResourceBundle getCalendarData(Locale locale) { return new sun.util.resources.cldr.CalendarData(); }
    public ResourceBundle getNumberFormatData(Locale locale) { return getDateFormatData(locale); }

    public ResourceBundle getDateFormatData(Locale locale) {
        if (formats == null) formats = new sun.text.resources.cldr.FormatData();
        if (englishFormats == null) englishFormats = ResourceBundle_.inheriting(new sun.text.resources.cldr.FormatData_en(), formats);
        return Locales.require(locale) ? englishFormats : formats;
    }

    public OpenListResourceBundle getCurrencyNames(Locale locale) {
        OpenListResourceBundle root = new sun.util.resources.cldr.CurrencyNames();
        return Locales.require(locale) ? ResourceBundle_.inheriting(new sun.util.resources.cldr.CurrencyNames_en(), root) : root;
    }

    public OpenListResourceBundle getLocaleNames(Locale locale) {
        OpenListResourceBundle root = new sun.util.resources.cldr.LocaleNames();
        return Locales.require(locale) ? ResourceBundle_.inheriting(new sun.util.resources.cldr.LocaleNames_en(), root) : root;
    }

    public TimeZoneNamesBundle getTimeZoneNames(Locale locale) {
        TimeZoneNamesBundle root = new sun.util.resources.cldr.TimeZoneNames();
        return Locales.require(locale) ? ResourceBundle_.inheriting(new sun.util.resources.cldr.TimeZoneNames_en(), root) : root;
    }

    private volatile ResourceBundle formats;
    private volatile ResourceBundle englishFormats;
}
