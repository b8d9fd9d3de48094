package java.lang;

import java.io.Serializable;
import java.lang.constant.Constable;
import java.lang.invoke.TypeDescriptor;
import java.lang.reflect.GenericDeclaration;
import java.lang.reflect.Type;
import unbar.ClassTable;
import unbar.Native;
import unbar.Support;

public final class Class<T> implements Constable, GenericDeclaration, Serializable, Type, TypeDescriptor.OfField {
    private final int id;
    private String name;
    // An enum's constants by ordinal, and by the hash of their names. Each is made at its first use.
    private volatile T[] constants;
    private volatile Enum<?>[] byName;

    private Class(int id) { this.id = id; }

    /** The one Class with this id, or null for -1. Not in the JDK. */
    public static Class<?> byId(int id) {
        if (id < 0) return null;
        Object[] all = Native.classes();
        Object known = Native.atomicGet(all, id);
        if (known != null) return (Class<?>) known;
        Native.compareAndSet(all, id, null, new Class<>(id));
        return (Class<?>) Native.atomicGet(all, id);
    }

    /** The id, of a class of which more than the name is known. */
    private int knownId() {
        if ((ClassTable.flags(id) & ClassTable.MISSING) != 0) Native.requireClass(id);
        return id;
    }

    private boolean has(int flag) { return (ClassTable.flags(knownId()) & flag) != 0; }

    public String getName() {
        String known = name;
        if (known == null) name = known = ClassTable.text(ClassTable.name(id));
        return known;
    }

    public String getSimpleName() { return ClassTable.text(ClassTable.simpleName(id)); }
    public Class<? super T> getSuperclass() { return (Class<? super T>) byId(ClassTable.superclass(knownId())); }
    public Class<?> getComponentType() { return byId(ClassTable.element(id)); }

    public T[] getEnumConstants() {
        T[] values = (T[]) Native.enumValues(knownId());
        if (values == null && isEnum()) throw Support.unsupported("the constants of an enum that the program never names");
        return values;
    }

    public boolean isInterface() { return has(ClassTable.INTERFACE); }
    public boolean isArray() { return has(ClassTable.ARRAY); }
    public boolean isPrimitive() { return has(ClassTable.PRIMITIVE); }
    public boolean isEnum() { return has(ClassTable.ENUM) && getSuperclass() == Enum.class; }
    public boolean isRecord() { return has(ClassTable.RECORD); }
    public boolean desiredAssertionStatus() { return false; }
    public String toString() { return (isInterface() ? "interface " : isPrimitive() ? "" : "class ") + getName(); }

    public boolean isInstance(Object object) {
        if (object == null) return false;
        int own = Native.classId(object);
        if (own == id) return true;
        if ((ClassTable.flags(id) & ClassTable.MISSING) != 0) return Native.isInstanceOfMissing(id, object);
        return ClassTable.isSubtype(own, id);
    }

    /** An enum's constants, which must not be written to. Not in the JDK. */
    public T[] sharedConstants() {
        T[] known = constants;
        if (known == null) constants = known = getEnumConstants();
        if (known == null) throw new ClassCastException(this + " not an enum");
        return known;
    }

    /** The enum constant with this name, or null. */
    Enum<?> constantNamed(String name) {
        Enum<?>[] table = byName;
        if (table == null) {
            T[] all = sharedConstants();
            table = new Enum<?>[4 * Integer.highestOneBit(all.length + 1)];
            for (T constant : all) table[slotOf(((Enum<?>) constant).name(), table)] = (Enum<?>) constant;
            byName = table;
        }
        return table[slotOf(name, table)];
    }

    /** Linear probing. Names often differ only in a last digit, so the hash is scattered first. */
    private static int slotOf(String name, Enum<?>[] table) {
        int slot = name.hashCode() * 0x9e3779b9 >>> 14 & table.length - 1;
        while (table[slot] != null && !table[slot].name().equals(name)) slot = slot + 1 & table.length - 1;
        return slot;
    }

    public T cast(Object object) {
        if (object == null || isInstance(object)) return (T) object;
        throw new ClassCastException("Cannot cast " + object.getClass().getName() + " to " + getName());
    }
}
