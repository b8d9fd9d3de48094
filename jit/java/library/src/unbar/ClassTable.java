package unbar;

/** Reads the table of classes, whose layout the importer's `class_table.rs` gives. */
public final class ClassTable {
    // The flags. Below these are a class's modifiers.
    public static final int INTERFACE = 0x200;
    public static final int ENUM = 0x4000;
    public static final int ARRAY = 1 << 16;
    public static final int PRIMITIVE = 1 << 17;
    public static final int RECORD = 1 << 18;
    public static final int MISSING = 1 << 19;
    public static final int MEMBER = 1 << 20;
    public static final int LOCAL = 1 << 21;
    public static final int COMPARES_ITS_OWN = 1 << 22;
    public static final int PLAINLY_MADE = 1 << 23;
    public static final int PUBLICLY_MADE = 1 << 24;

    private ClassTable() {}

    public static int number(byte[] bytes, int at) {
        return bytes[at] & 0xff | (bytes[at + 1] & 0xff) << 8 | (bytes[at + 2] & 0xff) << 16 | bytes[at + 3] << 24;
    }

    public static int number(int at) { return number(Native.classTable(), at); }
    public static int afterText(int at) { return at + 4 + number(at); }
    private static int afterIds(int at) { return at + 4 + 4 * number(at); }

    public static String text(int at) {
        byte[] bytes = new byte[number(at)];
        Native.arraycopy(Native.classTable(), at + 4, bytes, 0, bytes.length);
        return Utf8.decodeModified(bytes);
    }

    public static int count() { return number(0) / 4; }
    public static int flags(int id) { return number(number(4 * id)); }
    public static int superclass(int id) { return number(number(4 * id) + 4); }
    public static int element(int id) { return number(number(4 * id) + 8); }
    public static int arrayType(int id) { return number(number(4 * id) + 12); }
    public static int outer(int id) { return number(number(4 * id) + 16); }

    // These give where the text or the list is.
    public static int name(int id) { return number(4 * id) + 20; }
    public static int simpleName(int id) { return afterText(name(id)); }
    private static int supertypes(int id) { return afterText(simpleName(id)); }
    public static int interfaces(int id) { return afterIds(supertypes(id)); }
    public static int fields(int id) { return afterIds(interfaces(id)); }

    public static boolean isSubtype(int sub, int of) {
        if (sub == of) return true;
        if (((flags(sub) | flags(of)) & PRIMITIVE) != 0) return false;
        if (element(of) >= 0) return element(sub) >= 0 && isSubtype(element(sub), element(of));
        for (int list = supertypes(sub), at = afterIds(list) - 4; at > list; at -= 4) if (number(at) == of) return true;
        if (element(sub) < 0) return false;
        String name = Class.byId(of).getName();
        return name.equals("java.lang.Object") || name.equals("java.lang.Cloneable") || name.equals("java.io.Serializable");
    }
}
