package sun.util.locale.provider;

import java.util.List;
import java.util.Locale;
import sun.util.cldr.CLDRLocaleProviderAdapter;
import unbar.Locales;

/** There is one source of locale data. The JDK finds several by reflection. */
public abstract class LocaleProviderAdapter_ {
    private static volatile LocaleProviderAdapter only;

    public static LocaleProviderAdapter forType(LocaleProviderAdapter.Type type) { return getResourceBundleBased(); }
    public static LocaleProviderAdapter forJRE() { return getResourceBundleBased(); }
    public static List<LocaleProviderAdapter.Type> getAdapterPreference() { return List.of(LocaleProviderAdapter.Type.CLDR); }

    public static LocaleProviderAdapter getResourceBundleBased() {
        if (only == null) only = new CLDRLocaleProviderAdapter();
        return only;
    }

    public static LocaleProviderAdapter getAdapter(Class<?> provider, Locale locale) {
        Locales.require(locale);
        return getResourceBundleBased();
    }
}
