package java.lang;

import java.io.InputStream;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import unbar.ClassTable;
import unbar.Fields;
import unbar.Native;
import unbar.Resources;
import unbar.Support;
import unbar.Traces;

/** What the shared `Class` can tell beyond the built-in library's needs. */
public final class Class_<T> {
    public static native Class<?> byId(int id);
    private native int knownId();
    private native boolean has(int flag);
    public native String getName();
    public native String getSimpleName();
    public native boolean isArray();
    public native boolean isEnum();
    public native boolean isPrimitive();
    public native T[] sharedConstants();
    public native Class_<?> getComponentType();
    public native Class_<?> getSuperclass();

    private int id;
    private volatile Map<String, T> directory;
    /** `ClassValue` uses this by name. */
    transient ClassValue.ClassValueMap classValueMap;

    /** The importer makes each use of a box's `TYPE` a class literal, so nothing reads what this gives. */
    static Class<?> getPrimitiveClass(String name) { return null; }

    public static int idOf(Class<?> type) { return ((Class_<?>) (Object) type).knownId(); }

    public static Class<?> forName(String name) throws ClassNotFoundException { return named(name, true); }

    public static Class<?> forName(String name, boolean initializes, ClassLoader loader) throws ClassNotFoundException {
        if (loader == null && named(name, false).getClassLoader() != null) throw new ClassNotFoundException(name.replace('.', '/'));
        return named(name, initializes);
    }

    private static Class<?> named(String name, boolean initializes) throws ClassNotFoundException {
        for (int id = 0; id < ClassTable.count(); id++) {
            if ((ClassTable.flags(id) & (ClassTable.MISSING | ClassTable.PRIMITIVE)) != 0) continue;
            if (!Fields.isText(ClassTable.name(id), name)) continue;
            if (initializes && ClassTable.element(id) < 0) initialize(byId(id));
            return byId(id);
        }
        if (Resources.isAbsentClass(name)) throw new ClassNotFoundException(name);
        throw Support.unsupported("Class.forName(\"" + name + "\"), whose name is no constant of the program");
    }

    public static void initialize(Class<?> type) {
        if (!Native.initialize(idOf(type))) throw Support.unsupported("initialising " + type + " through its Class");
    }

    public boolean isAssignableFrom(Class<?> other) { return ClassTable.isSubtype(idOf(other), knownId()); }
    public int getModifiers() { return ClassTable.flags(knownId()) & 0xffff; }
    public boolean isAnnotation() { return has(0x2000); }
    public boolean isSynthetic() { return has(0x1000); }
    public boolean isHidden() { return getName().contains("$$Lambda"); }
    public boolean isMemberClass() { return has(ClassTable.MEMBER); }
    public boolean isLocalClass() { return has(ClassTable.LOCAL) && !getSimpleName().isEmpty(); }
    public boolean isAnonymousClass() { return has(ClassTable.LOCAL) && getSimpleName().isEmpty(); }
    public Class_<?> componentType() { return getComponentType(); }
    public String getTypeName() { return isArray() ? getComponentType().getTypeName() + "[]" : getName(); }
    T[] getEnumConstantsShared() { return isEnum() ? sharedConstants() : null; }

    public Class<?> arrayType() {
        if (ClassTable.arrayType(id) < 0) throw Support.unsupported("arrays of " + getTypeName() + " by reflection");
        return byId(ClassTable.arrayType(id));
    }

    public Class<?> getDeclaringClass() {
        if (isMemberClass() && ClassTable.outer(id) < 0) throw Support.unsupported("the outer class of " + getName());
        return byId(ClassTable.outer(id));
    }

    public Class<?> getEnclosingClass() {
        if (has(ClassTable.LOCAL)) throw Support.unsupported("the outer class of " + getName());
        return getDeclaringClass();
    }

    public <U> Class_<? extends U> asSubclass(Class_<U> above) {
        if (!ClassTable.isSubtype(knownId(), above.knownId())) throw new ClassCastException(toString());
        return (Class_<? extends U>) this;
    }

    public Class<?>[] getInterfaces() {
        if (isArray()) return new Class<?>[] {Cloneable.class, Serializable.class};
        int list = ClassTable.interfaces(knownId());
        Class<?>[] all = new Class<?>[ClassTable.number(list)];
        for (int i = 0; i < all.length; i++) all[i] = byId(ClassTable.number(list + 4 + 4 * i));
        return all;
    }

    public String getCanonicalName() {
        if (isArray()) {
            String element = getComponentType().getCanonicalName();
            return element == null ? null : element + "[]";
        }
        if (has(ClassTable.LOCAL) || isHidden()) return null;
        if (!isMemberClass()) return getName();
        if (ClassTable.outer(id) < 0) return getName().replace('$', '.');
        String outer = getDeclaringClass().getCanonicalName();
        return outer == null ? null : outer + "." + getSimpleName();
    }

    public String getPackageName() {
        if (isArray()) return getComponentType().getPackageName();
        return isPrimitive() ? "java.lang" : getName().substring(0, Math.max(getName().lastIndexOf('.'), 0));
    }

    public Package getPackage() { return isArray() || isPrimitive() ? null : Package.named(getPackageName()); }
    public Module getModule() { return Traces.isOfJdk(getPackageName() + ".") ? Module.BASE : Module.UNNAMED; }
    ClassLoader getClassLoader0() { return getClassLoader(); }
    public ClassLoader getClassLoader() { return getModule().getClassLoader(); }

    public InputStream getResourceAsStream(String name) { return Resources.open(entryOf(name)); }
    public URL getResource(String name) { return Resources.locate(entryOf(name)); }

    private String entryOf(String resource) {
        if (resource.startsWith("/")) return resource.substring(1);
        return getPackageName().isEmpty() ? resource : getPackageName().replace('.', '/') + "/" + resource;
    }

    public T newInstance() {
        Object made = Native.construct(knownId());
        if (made == null) throw Support.unsupported("making an instance of " + getName() + " by reflection");
        return (T) made;
    }

    public Constructor<T> getConstructor(Class<?>... parameters) throws NoSuchMethodException {
        return constructor(ClassTable.PUBLICLY_MADE, parameters);
    }

    public Constructor<T> getDeclaredConstructor(Class<?>... parameters) throws NoSuchMethodException {
        return constructor(ClassTable.PLAINLY_MADE, parameters);
    }

    private Constructor<T> constructor(int flag, Class<?>[] parameters) throws NoSuchMethodException {
        if (parameters != null && parameters.length > 0) throw Support.unsupported("reflection on a constructor's parameters");
        if (!has(flag)) throw new NoSuchMethodException(getName() + ".<init>()");
        return new Constructor<>((Class<T>) byId(id));
    }

    public Field getDeclaredField(String name) throws NoSuchFieldException { return Fields.declared(byId(id), name); }

    Map<String, T> enumConstantDirectory() {
        Map<String, T> known = directory;
        if (known == null) {
            if (!isEnum()) throw new IllegalArgumentException(getName() + " is not an enum class");
            known = new HashMap<>();
            for (T constant : sharedConstants()) known.put(((Enum<?>) constant).name(), constant);
            directory = known;
        }
        return known;
    }
}
