package java.lang.reflect;

/** Only one with no parameters. It checks no access rights. */
public final class Constructor<T> {
    private final Class<T> owner;

    /** Not in the JDK. */
    public Constructor(Class<T> owner) { this.owner = owner; }

    public Class<T> getDeclaringClass() { return owner; }
    public void setAccessible(boolean isAccessible) {}

    public T newInstance(Object... arguments) throws InvocationTargetException {
        if (arguments != null && arguments.length > 0) throw new IllegalArgumentException("wrong number of arguments");
        try {
            return owner.newInstance();
        } catch (Throwable thrown) {
            if (thrown instanceof ExceptionInInitializerError error) throw error;
            boolean failedBefore = ("Could not initialize class " + owner.getName()).equals(thrown.getMessage());
            if (thrown instanceof NoClassDefFoundError error && failedBefore) throw error;
            throw new InvocationTargetException(thrown);
        }
    }
}
