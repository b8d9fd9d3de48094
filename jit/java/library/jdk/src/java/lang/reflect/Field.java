package java.lang.reflect;

import unbar.Fields;

/** As much as `Unsafe`, `VarHandle`s and field updaters need. */
public final class Field {
    private final Class<?> owner;
    private final String name;
    private final int id;
    private final int modifiers;
    private final int type;

    /** Not in the JDK. */
    public Field(Class<?> owner, String name, int id, int modifiers, int type) {
        this.owner = owner;
        this.name = name;
        this.id = id;
        this.modifiers = modifiers;
        this.type = type;
    }

    /** Not in the JDK. */
    public long offset() { return Fields.offset(id); }

    public Class<?> getDeclaringClass() { return owner; }
    public String getName() { return name; }
    public int getModifiers() { return modifiers; }
    public Class<?> getType() { return Class_.byId(type); }
}
