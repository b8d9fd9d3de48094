package unbar;

import java.lang.reflect.Field;

/** Finds the fields that the importer saw being looked up. A field's offset is its id, in a form that no element's has. */
public final class Fields {
    private Fields() {}

    public static long offset(int id) { return Long.MIN_VALUE + 8L * id; }
    public static int id(long offset) { return (int) offset >> 3; }

    /** The importer takes this to have no effect, so initialisers that call it can run early. */
    public static long offsetOf(Class<?> owner, String name) {
        return offset(ClassTable.number(require(find(Class_.idOf(owner), name), owner, name)));
    }

    public static Field declared(Class<?> owner, String name) {
        int at = require(find(Class_.idOf(owner), name), owner, name);
        return new Field(owner, name, ClassTable.number(at), ClassTable.number(at + 4), ClassTable.number(at + 8));
    }

    public static Field inherited(Class<?> owner, String name) {
        Class<?> holder = owner;
        while (holder != null && find(Class_.idOf(holder), name) < 0) holder = holder.getSuperclass();
        return declared(holder != null ? holder : owner, name);
    }

    private static int require(int at, Class<?> owner, String name) {
        if (at >= 0) return at;
        throw Support.unsupported("looking up the field " + owner.getName() + "." + name + " by reflection");
    }

    /** Where the field's record is, or -1. */
    private static int find(int owner, String name) {
        int at = ClassTable.fields(owner) + 4;
        for (int left = ClassTable.number(at - 4); left > 0; left--, at = ClassTable.afterText(at + 12)) {
            if (isText(at + 12, name)) return at;
        }
        return -1;
    }

    public static boolean isText(int at, String text) {
        return ClassTable.number(at) >= text.length() && ClassTable.text(at).equals(text);
    }
}
