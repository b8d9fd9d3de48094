package java.lang;

import unbar.Native;

/** System.arraycopy with all of its checks. */
final class ArrayCopy {
    private ArrayCopy() {}

    static void copy(Object source, int from, Object target, int to, int count) {
        if (source instanceof Object[] s && target instanceof Object[] t) {
            check("object array", s.length, from, t.length, to, count);
            copyReferences(s, from, t, to, count);
        } else if (source instanceof int[] s && target instanceof int[] t) {
            check("int", s.length, from, t.length, to, count);
            Native.arraycopy(s, from, t, to, count);
        } else if (source instanceof byte[] s && target instanceof byte[] t) {
            check("byte", s.length, from, t.length, to, count);
            Native.arraycopy(s, from, t, to, count);
        } else if (source instanceof char[] s && target instanceof char[] t) {
            check("char", s.length, from, t.length, to, count);
            Native.arraycopy(s, from, t, to, count);
        } else if (source instanceof long[] s && target instanceof long[] t) {
            check("long", s.length, from, t.length, to, count);
            Native.arraycopy(s, from, t, to, count);
        } else if (source instanceof double[] s && target instanceof double[] t) {
            check("double", s.length, from, t.length, to, count);
            Native.arraycopy(s, from, t, to, count);
        } else if (source instanceof float[] s && target instanceof float[] t) {
            check("float", s.length, from, t.length, to, count);
            Native.arraycopy(s, from, t, to, count);
        } else if (source instanceof short[] s && target instanceof short[] t) {
            check("short", s.length, from, t.length, to, count);
            Native.arraycopy(s, from, t, to, count);
        } else if (source instanceof boolean[] s && target instanceof boolean[] t) {
            check("boolean", s.length, from, t.length, to, count);
            Native.arraycopy(s, from, t, to, count);
        } else if (source == null || target == null) {
            throw new NullPointerException();
        } else {
            throw new ArrayStoreException("arraycopy: type mismatch");
        }
    }

    private static void copyReferences(Object[] source, int from, Object[] target, int to, int count) {
        if (Native.classId(source) == Native.classId(target)) {
            Native.arraycopy(source, from, target, to, count);
        } else {
            for (int i = 0; i < count; i++) target[to + i] = source[from + i];
        }
    }

    private static void check(String type, int sourceLength, int from, int targetLength, int to, int count) {
        if ((from | to | count) >= 0 && count <= sourceLength - from && count <= targetLength - to) return;
        if (from < 0) throw outside("source", from, type, sourceLength);
        if (to < 0) throw outside("destination", to, type, targetLength);
        if (count < 0) throw new ArrayIndexOutOfBoundsException("arraycopy: length " + count + " is negative");
        if (count > sourceLength - from) throw outside("last source", (long) from + count, type, sourceLength);
        throw outside("last destination", (long) to + count, type, targetLength);
    }

    private static RuntimeException outside(String which, long index, String type, int length) {
        return new ArrayIndexOutOfBoundsException(
                "arraycopy: " + which + " index " + index + " out of bounds for " + type + "[" + length + "]");
    }
}
