package unbar;

/**
 * Reads and writes by object and offset, as `Unsafe` does, but through typed and checked accesses. A number travels
 * as its bits in a `long`. An offset below zero is a field's, and any other is into an array of the same layout as C's.
 */
public final class Memory {
    public static final int ARRAY_BASE = 16;

    /** For the atomic updates of the elements that the IR has none for. */
    private static final Object LOCK = new Object();

    private Memory() {}

    private static int index(long offset, int size) { return (int) ((offset - ARRAY_BASE) / size); }

    public static int byteIndex(long offset) { return (int) offset - ARRAY_BASE; }

    public static Object getReference(Object holder, long offset) {
        if (offset < 0) return Native.getReference(Fields.id(offset), holder);
        return Native.atomicGet((Object[]) holder, (int) (offset - ARRAY_BASE >> 3));
    }

    public static void putReference(Object holder, long offset, Object value) {
        if (offset < 0) Native.setField(Fields.id(offset), holder, value);
        else Native.atomicSet((Object[]) holder, (int) (offset - ARRAY_BASE >> 3), value);
    }

    public static boolean swapReference(Object holder, long offset, Object expected, Object value) {
        if (offset < 0) return Native.swapField(Fields.id(offset), holder, expected, value);
        return Native.compareAndSet((Object[]) holder, (int) (offset - ARRAY_BASE >> 3), expected, value);
    }

    /** Only the low `size` bytes of the result count. */
    public static long get(Object holder, long offset, int size) {
        if (offset >= 0) return getElements(holder, offset, size);
        return size == 8 ? Native.getLong(Fields.id(offset), holder) : Native.getInt(Fields.id(offset), holder);
    }

    public static void put(Object holder, long offset, int size, long bits) {
        if (offset >= 0) putElements(holder, offset, size, bits);
        else if (size == 8) Native.setField(Fields.id(offset), holder, bits);
        else Native.setField(Fields.id(offset), holder, (int) bits);
    }

    public static boolean swap(Object holder, long offset, int size, long expected, long bits) {
        if (offset >= 0) return swapElements(holder, offset, size, expected, bits);
        if (size == 8) return Native.swapField(Fields.id(offset), holder, expected, bits);
        return Native.swapField(Fields.id(offset), holder, (int) expected, (int) bits);
    }

    private static long getElements(Object array, long offset, int size) {
        if (array instanceof byte[] bytes) return Bytes.get(bytes, byteIndex(offset), size);
        long bits = 0;
        int own = elementSize(array);
        if (own == size && offset % size == 0) return element(array, index(offset, size));
        for (long at = offset + size - 1; at >= offset; at--) {
            bits = bits << 8 | element(array, index(at, own)) >> 8 * (at % own) & 0xff;
        }
        return bits;
    }

    private static void putElements(Object array, long offset, int size, long bits) {
        if (array instanceof byte[] bytes) {
            Bytes.put(bytes, byteIndex(offset), size, bits);
            return;
        }
        int own = elementSize(array);
        if (own == size && offset % size == 0) {
            setElement(array, index(offset, size), bits);
            return;
        }
        for (long at = offset; at < offset + size; at++, bits >>= 8) {
            long shift = 8 * (at % own);
            setElement(array, index(at, own), element(array, index(at, own)) & ~(0xffL << shift) | (bits & 0xff) << shift);
        }
    }

    private static boolean swapElements(Object array, long offset, int size, long expected, long bits) {
        if (size == 4 && array instanceof int[] it) return Native.compareAndSet(it, index(offset, 4), (int) expected, (int) bits);
        if (size == 8 && array instanceof long[] it) return Native.compareAndSet(it, index(offset, 8), expected, bits);
        synchronized (LOCK) {
            boolean isExpected = (getElements(array, offset, size) ^ expected) << 64 - 8 * size == 0;
            if (isExpected) putElements(array, offset, size, bits);
            return isExpected;
        }
    }

    /** Between arrays of numbers, which may overlap. A `unit` above 1 reverses the bytes of each unit. */
    public static void copy(Object source, long from, Object target, long to, long count, int unit) {
        if (unit == 1 && copyElements(source, from, target, to, count)) return;
        // A step that is not the size of an element goes byte by byte.
        int own = elementSize(target instanceof byte[] ? source : target);
        int step = unit > 1 ? unit : count % own == 0 ? own : 1;
        for (long done = 0; done < count; done += step) {
            long at = source == target && to > from ? count - step - done : done;
            long bits = getElements(source, from + at, step);
            putElements(target, to + at, step, unit > 1 ? reversed(bits, unit) : bits);
        }
    }

    /** Copies whole elements between arrays of one type, and gives whether it could. */
    private static boolean copyElements(Object source, long from, Object target, long to, long count) {
        int size = elementSize(source);
        if ((from | to | count) % size != 0) return false;
        int read = index(from, size), written = index(to, size), length = (int) (count / size);
        if (source instanceof byte[] s && target instanceof byte[] t) Native.arraycopy(s, read, t, written, length);
        else if (source instanceof char[] s && target instanceof char[] t) Native.arraycopy(s, read, t, written, length);
        else if (source instanceof int[] s && target instanceof int[] t) Native.arraycopy(s, read, t, written, length);
        else if (source instanceof long[] s && target instanceof long[] t) Native.arraycopy(s, read, t, written, length);
        else if (source instanceof float[] s && target instanceof float[] t) Native.arraycopy(s, read, t, written, length);
        else if (source instanceof double[] s && target instanceof double[] t) Native.arraycopy(s, read, t, written, length);
        else return false;
        return true;
    }

    public static long reversed(long bits, int size) { return Long.reverseBytes(bits) >> 64 - 8 * size; }

    private static int elementSize(Object array) {
        if (array instanceof int[] || array instanceof float[]) return 4;
        if (array instanceof long[] || array instanceof double[]) return 8;
        if (array instanceof char[] || array instanceof short[]) return 2;
        if (array instanceof byte[] || array instanceof boolean[]) return 1;
        throw Support.unsupported("memory outside the heap");
    }

    private static long element(Object array, int index) {
        if (array instanceof int[] it) return Native.atomicGet(it, index);
        if (array instanceof long[] it) return Native.atomicGet(it, index);
        if (array instanceof char[] it) return it[index];
        if (array instanceof short[] it) return it[index];
        if (array instanceof float[] it) return Native.floatBits(it[index]);
        if (array instanceof double[] it) return Native.doubleBits(it[index]);
        return ((boolean[]) array)[index] ? 1 : 0;
    }

    private static void setElement(Object array, int index, long bits) {
        if (array instanceof int[] it) Native.atomicSet(it, index, (int) bits);
        else if (array instanceof long[] it) Native.atomicSet(it, index, bits);
        else if (array instanceof char[] it) it[index] = (char) bits;
        else if (array instanceof short[] it) it[index] = (short) bits;
        else if (array instanceof float[] it) it[index] = Native.floatOf((int) bits);
        else if (array instanceof double[] it) it[index] = Native.doubleOf(bits);
        else ((boolean[]) array)[index] = (byte) bits != 0;
    }

    /** The size of a value of this type, in an array. */
    public static int sizeOf(Class<?> type) {
        if (type == byte.class || type == boolean.class) return 1;
        if (type == char.class || type == short.class) return 2;
        return type == int.class || type == float.class ? 4 : 8;
    }
}
