package java.lang.reflect;

import unbar.Native;
import unbar.Support;

public final class Array_ {
    private static Object newArray(Class<?> element, int length) {
        if (element == void.class) throw new IllegalArgumentException();
        if (length < 0) throw Support.negativeSize(length);
        Object array = Native.newArray(Class_.idOf(element.arrayType()), length);
        if (array == null) throw Support.unsupported("arrays of " + element.getTypeName() + " by reflection");
        return array;
    }

    private static Object multiNewArray(Class<?> element, int[] lengths) {
        if (lengths.length == 0) throw new IllegalArgumentException("Wrong number of dimensions");
        for (int length : lengths) if (length < 0) throw Support.negativeSize(length);
        for (int more = 1; more < lengths.length; more++) element = element.arrayType();
        return filled(element, lengths, 0);
    }

    private static Object filled(Class<?> element, int[] lengths, int depth) {
        Object array = newArray(element, lengths[depth]);
        for (int i = 0; depth + 1 < lengths.length && i < lengths[depth]; i++) {
            ((Object[]) array)[i] = filled(element.getComponentType(), lengths, depth + 1);
        }
        return array;
    }

    public static int getLength(Object array) {
        if (array instanceof Object[] it) return it.length;
        if (array instanceof boolean[] it) return it.length;
        if (array instanceof byte[] it) return it.length;
        if (array instanceof char[] it) return it.length;
        if (array instanceof short[] it) return it.length;
        if (array instanceof int[] it) return it.length;
        if (array instanceof long[] it) return it.length;
        if (array instanceof float[] it) return it.length;
        if (array instanceof double[] it) return it.length;
        throw array == null ? new NullPointerException() : new IllegalArgumentException("Argument is not an array");
    }

    private static void check(Object array, int index) {
        if (index < 0 || index >= getLength(array)) throw new ArrayIndexOutOfBoundsException();
    }

    public static Object get(Object array, int index) {
        check(array, index);
        if (array instanceof Object[] it) return it[index];
        if (array instanceof boolean[] it) return it[index];
        if (array instanceof byte[] it) return it[index];
        if (array instanceof char[] it) return it[index];
        if (array instanceof short[] it) return it[index];
        if (array instanceof int[] it) return it[index];
        if (array instanceof long[] it) return it[index];
        if (array instanceof float[] it) return it[index];
        return ((double[]) array)[index];
    }

    public static void set(Object array, int index, Object value) {
        check(array, index);
        int rank = rank(value);
        if (array instanceof Object[] it) {
            boolean fits = value == null || array.getClass().getComponentType().isInstance(value);
            if (!fits) throw new IllegalArgumentException("array element type mismatch");
            it[index] = value;
        } else if (array instanceof boolean[] it && value instanceof Boolean truth) it[index] = truth;
        else if (array instanceof char[] it && value instanceof Character letter) it[index] = letter;
        else if (array instanceof byte[] it && rank <= 0) it[index] = number(value).byteValue();
        else if (array instanceof short[] it && rank <= 1) it[index] = number(value).shortValue();
        else if (array instanceof int[] it && rank <= 2) it[index] = number(value).intValue();
        else if (array instanceof long[] it && rank <= 3) it[index] = number(value).longValue();
        else if (array instanceof float[] it && rank <= 4) it[index] = number(value).floatValue();
        else if (array instanceof double[] it && rank <= 5) it[index] = number(value).doubleValue();
        else throw new IllegalArgumentException("argument type mismatch");
    }

    /** A value widens to the types of its own rank and above. */
    private static int rank(Object value) {
        if (value instanceof Byte) return 0;
        if (value instanceof Short) return 1;
        if (value instanceof Integer || value instanceof Character) return 2;
        return value instanceof Long ? 3 : value instanceof Float ? 4 : value instanceof Double ? 5 : 6;
    }

    private static Number number(Object value) { return value instanceof Character letter ? (int) letter : (Number) value; }

    private static Number widened(Object array, int index, int rank) {
        Object value = get(array, index);
        if (array instanceof Object[] || rank(value) > rank) throw new IllegalArgumentException("argument type mismatch");
        return number(value);
    }

    public static int getInt(Object array, int index) { return widened(array, index, 2).intValue(); }
    public static long getLong(Object array, int index) { return widened(array, index, 3).longValue(); }
    public static double getDouble(Object array, int index) { return widened(array, index, 5).doubleValue(); }
}
