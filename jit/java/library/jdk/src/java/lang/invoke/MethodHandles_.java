package java.lang.invoke;

import java.nio.ByteOrder;

public class MethodHandles_ {
    public static VarHandle arrayElementVarHandle(Class<?> array) {
        if (!array.isArray()) throw new IllegalArgumentException("not an array: " + array);
        return new VarHandle(array.getComponentType(), false, false);
    }

    public static VarHandle byteArrayViewVarHandle(Class<?> view, ByteOrder order) {
        return new VarHandle(view.getComponentType(), true, order == ByteOrder.BIG_ENDIAN);
    }

    public static MethodHandles$Lookup_ privateLookupIn(Class<?> target, MethodHandles$Lookup_ caller) {
        return new MethodHandles$Lookup_(target, false);
    }
}
