package java.lang;

import unbar.Native;
import unbar.Utf8;

public final class Class<T> {
    private static final int INTERFACE = 1;
    private static final int ARRAY = 2;
    private static final int PRIMITIVE = 4;
    private static final int ENUM = 8;
    private static final int RECORD = 16;

    private static final Object[] BY_ID = new Object[Native.classCount()];

    private final int id;

    private Class(int id) { this.id = id; }

    /** The one Class with this id, or null for -1. Not in the JDK. */
    public static Class<?> byId(int id) {
        if (id < 0) return null;
        Object known = Native.atomicGet(BY_ID, id);
        if (known != null) return (Class<?>) known;
        Native.compareAndSet(BY_ID, id, null, new Class<>(id));
        return (Class<?>) Native.atomicGet(BY_ID, id);
    }

    private boolean has(int flag) { return (Native.classFlags(id) & flag) != 0; }

    public String getName() { return Utf8.decodeModified(Native.className(id)); }
    public String getSimpleName() { return Utf8.decodeModified(Native.simpleName(id)); }
    public Class<? super T> getSuperclass() { return (Class<? super T>) byId(Native.superclassId(id)); }
    public Class<?> getComponentType() { return byId(Native.componentId(id)); }
    public T[] getEnumConstants() { return (T[]) Native.enumValues(id); }
    public boolean isInterface() { return has(INTERFACE); }
    public boolean isArray() { return has(ARRAY); }
    public boolean isPrimitive() { return has(PRIMITIVE); }
    public boolean isEnum() { return has(ENUM); }
    public boolean isRecord() { return has(RECORD); }
    public boolean isInstance(Object object) { return object != null && Native.isInstance(id, object); }
    public boolean desiredAssertionStatus() { return false; }
    public String toString() { return (isInterface() ? "interface " : isPrimitive() ? "" : "class ") + getName(); }

    public T cast(Object object) {
        if (object == null || isInstance(object)) return (T) object;
        throw new ClassCastException("Cannot cast " + object.getClass().getName() + " to " + getName());
    }
}
