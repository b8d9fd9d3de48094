package java.lang.invoke;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import unbar.Memory;
import unbar.Native;

/** A field, or the elements of arrays. The importer turns each access into a call of `unbar.Handles`. */
public final class VarHandle {
    private static volatile int fence;

    // None of these is in the JDK.
    public final Class<?> type;
    public final boolean holdsReferences;
    /** The first letter of the type's descriptor. */
    public final int letter;
    public final boolean isFinal;
    public final int size;
    /** That of the field, or 0 for elements. */
    public final long offset;
    /** How many bytes lie between the elements that two indexes name. */
    public final int stride;
    public final boolean isStatic;
    public final boolean isReversed;

    VarHandle(Field field) {
        type = field.getType();
        holdsReferences = !type.isPrimitive();
        size = Memory.sizeOf(type);
        letter = letterOf(type);
        isFinal = Modifier.isFinal(field.getModifiers());
        offset = field.offset();
        stride = 0;
        isStatic = Modifier.isStatic(field.getModifiers());
        isReversed = false;
    }

    VarHandle(Class<?> type, boolean viewsBytes, boolean isReversed) {
        this.type = type;
        holdsReferences = !type.isPrimitive();
        size = Memory.sizeOf(type);
        letter = letterOf(type);
        isFinal = false;
        offset = 0;
        stride = viewsBytes ? 1 : size;
        isStatic = false;
        this.isReversed = isReversed;
    }

    private static int letterOf(Class<?> type) {
        if (!type.isPrimitive()) return 'L';
        if (type == int.class || type == long.class) return type == int.class ? 'I' : 'J';
        if (type == float.class || type == double.class) return type == float.class ? 'F' : 'D';
        if (type == byte.class || type == short.class) return type == byte.class ? 'B' : 'S';
        return type == char.class ? 'C' : 'Z';
    }

    public Class<?> varType() { return type; }
    public VarHandle withInvokeExactBehavior() { return this; }
    public VarHandle withInvokeBehavior() { return this; }

    /** The IR's atomic accesses are sequentially consistent, and no other access moves across this pair. */
    public static void fullFence() {
        if (!Native.hasThreads()) return;
        Native.fence(VarHandle.class);
        fence = fence + 1;
        int seen = fence;
    }

    public static void acquireFence() { fullFence(); }
    public static void releaseFence() { fullFence(); }
    public static void loadLoadFence() { fullFence(); }
    public static void storeStoreFence() { fullFence(); }
}
