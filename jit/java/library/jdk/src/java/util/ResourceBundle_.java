package java.util;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import unbar.Resources;
import unbar.Support;

public abstract class ResourceBundle_ {
    protected ResourceBundle parent;
    private Locale locale;

    public static ResourceBundle getBundle(String name) { return getBundle(name, Locale.getDefault()); }
    public static ResourceBundle getBundle(String name, Locale locale, ClassLoader loader) { return getBundle(name, locale); }

    /** It finds files of properties, and no classes. */
    public static ResourceBundle getBundle(String name, Locale locale) {
        String path = name.replace('.', '/');
        ResourceBundle root = read(path, Locale.ROOT, null);
        ResourceBundle found = below(root, path, locale);
        if (found == root && !locale.equals(Locale.ROOT)) found = below(root, path, Locale.getDefault());
        if (found != null) return found;
        throw new MissingResourceException("Can't find bundle for base name " + name + ", locale " + locale, name + "_" + locale, "");
    }

    private static ResourceBundle below(ResourceBundle root, String path, Locale locale) {
        if (locale.getLanguage().isEmpty()) return root;
        ResourceBundle language = read(path + "_" + locale.getLanguage(), new Locale(locale.getLanguage()), root);
        return locale.getCountry().isEmpty() ? language : read(path + "_" + locale.getLanguage() + "_" + locale.getCountry(), locale, language);
    }

    /** Gives `parent` if there is no such file. */
    private static ResourceBundle read(String path, Locale locale, ResourceBundle parent) {
        if (Resources.isBundleClass(path)) throw Support.unsupported("the resource bundle " + path + ", which is a class");
        InputStream file = Resources.open(path + ".properties");
        if (file == null) return parent;
        try {
            ResourceBundle bundle = inheriting(new PropertyResourceBundle(file), parent);
            ((ResourceBundle_) (Object) bundle).locale = locale;
            return bundle;
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    /** Gives `child`. */
    public static <B extends ResourceBundle> B inheriting(B child, ResourceBundle parent) {
        ((ResourceBundle_) (Object) child).parent = parent;
        return child;
    }
}
