package java.util;

import unbar.Support;

public final class ServiceLoader_<S> implements Iterable<S> {
    private ServiceLoader_(int marker) {}

    /** The JDK asks this for the plug-ins of its locales, time zones and calendars, and can do without any. */
    public static <S> ServiceLoader_<S> loadInstalled(Class<S> service) { return new ServiceLoader_<>(0); }

    public static <S> ServiceLoader_<S> load(Class<S> service) { return load(service, null); }

    public static <S> ServiceLoader_<S> load(Class<S> service, ClassLoader loader) {
        if (!service.getName().startsWith("java.time.")) throw Support.unsupported("loading the service " + service.getName());
        return loadInstalled(service);
    }

    public Iterator<S> iterator() { return Collections.emptyIterator(); }
}
