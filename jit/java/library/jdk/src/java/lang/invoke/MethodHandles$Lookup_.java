package java.lang.invoke;

import java.lang.reflect.Field;
import unbar.Fields;

/** It checks no access rights. */
public final class MethodHandles$Lookup_ {
    private Class<?> lookupClass;

    public MethodHandles$Lookup_(Class<?> caller, boolean marker) { lookupClass = caller; }

    public Class<?> lookupClass() { return lookupClass; }
    public VarHandle unreflectVarHandle(Field field) { return new VarHandle(field); }

    public VarHandle findVarHandle(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        Field field = Fields.inherited(owner, name);
        if (field.getType() != type) throw new NoSuchFieldException("no such field: " + owner.getName() + "." + name);
        return new VarHandle(field);
    }

    public VarHandle findStaticVarHandle(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        Class_.initialize(owner);
        return findVarHandle(owner, name, type);
    }

    public Class<?> ensureInitialized(Class<?> type) {
        Class_.initialize(type);
        return type;
    }
}
