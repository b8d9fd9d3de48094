package java.util;

import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import unbar.Native;
import unbar.Support;

/** Java has no generics over primitives, so each element type has a section of its own. */
public final class Arrays {
    private Arrays() {}

    private static void checkRange(int length, int from, int to) {
        if (from > to) throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
        if (from < 0) throw new ArrayIndexOutOfBoundsException(from);
        if (to > length) throw new ArrayIndexOutOfBoundsException(to);
    }

    private static void checkStart(int length, int from) {
        if (from < 0 || from > length) throw new ArrayIndexOutOfBoundsException(from);
    }

    private static int rangeLength(int from, int to) {
        if (from > to) throw new IllegalArgumentException(from + " > " + to);
        return to - from;
    }

    private static String join(int length, IntFunction<String> element) {
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < length; i++) text.append(i == 0 ? "" : ", ").append(element.apply(i));
        return text.append(']').toString();
    }

    /** Binary search, where `order` compares the element at an index with the key. */
    static int search(int from, int to, IntUnaryOperator order) {
        while (from < to) {
            int middle = from + to - 1 >>> 1;
            int side = order.applyAsInt(middle);
            if (side == 0) return middle;
            if (side < 0) from = middle + 1;
            else to = middle;
        }
        return -from - 1;
    }

    // Object[]

    public static void fill(Object[] a, Object value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(Object[] a, int from, int to, Object value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static <T> T[] copyOf(T[] a, int length) {
        T[] copy = (T[]) Support.newArrayLike(a, length);
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static <T> T[] copyOfRange(T[] a, int from, int to) {
        T[] copy = (T[]) Support.newArrayLike(a, rangeLength(from, to));
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(Object[] a, Object[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (!Objects.equals(a[i], b[i])) return false;
        return true;
    }

    public static int hashCode(Object[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (Object element : a) hash = 31 * hash + Objects.hashCode(element);
        return hash;
    }

    public static String toString(Object[] a) { return a == null ? "null" : join(a.length, i -> String.valueOf(a[i])); }
    public static void sort(Object[] a) { sort(a, 0, a.length); }
    public static int binarySearch(Object[] a, Object key) { return binarySearch(a, 0, a.length, key); }
    public static void sort(Object[] a, int from, int to) { sort(a, from, to, null); }
    public static <T> void sort(T[] a, Comparator<? super T> order) { sort(a, 0, a.length, order); }

    public static int binarySearch(Object[] a, int from, int to, Object key) {
        return binarySearch(a, from, to, key, null);
    }

    public static <T> List<T> asList(T... a) { return new ArrayView<>(a); }
    public static String deepToString(Object[] a) { return DeepArrays.toString(a, new ArrayList<>()); }
    public static boolean deepEquals(Object[] a, Object[] b) { return DeepArrays.equals(a, b); }
    public static int deepHashCode(Object[] a) { return DeepArrays.hashCode(a); }

    public static <T> void sort(T[] a, int from, int to, Comparator<? super T> order) {
        checkRange(a.length, from, to);
        MergeSort.sort(a, from, to, (Comparator<Object>) order);
    }

    public static <T> int binarySearch(T[] a, T key, Comparator<? super T> order) {
        return binarySearch(a, 0, a.length, key, order);
    }

    public static <T> int binarySearch(T[] a, int from, int to, T key, Comparator<? super T> order) {
        checkRange(a.length, from, to);
        return search(from, to, i -> Collections.compare(order, a[i], key));
    }

    public static <T> void setAll(T[] a, IntFunction<? extends T> element) {
        Objects.requireNonNull(element);
        for (int i = 0; i < a.length; i++) a[i] = element.apply(i);
    }

    // boolean[]

    public static void fill(boolean[] a, boolean value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(boolean[] a, int from, int to, boolean value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static boolean[] copyOf(boolean[] a, int length) {
        boolean[] copy = new boolean[length];
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static boolean[] copyOfRange(boolean[] a, int from, int to) {
        boolean[] copy = new boolean[rangeLength(from, to)];
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(boolean[] a, boolean[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(boolean[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (boolean element : a) hash = 31 * hash + Boolean.hashCode(element);
        return hash;
    }

    public static String toString(boolean[] a) {
        return a == null ? "null" : join(a.length, i -> String.valueOf(a[i]));
    }

    // byte[]

    public static void fill(byte[] a, byte value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(byte[] a, int from, int to, byte value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static byte[] copyOf(byte[] a, int length) {
        byte[] copy = new byte[length];
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static byte[] copyOfRange(byte[] a, int from, int to) {
        byte[] copy = new byte[rangeLength(from, to)];
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(byte[] a, byte[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(byte[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (byte element : a) hash = 31 * hash + Byte.hashCode(element);
        return hash;
    }

    public static String toString(byte[] a) { return a == null ? "null" : join(a.length, i -> String.valueOf(a[i])); }
    public static void sort(byte[] a) { sort(a, 0, a.length); }
    public static int binarySearch(byte[] a, byte key) { return binarySearch(a, 0, a.length, key); }

    public static void sort(byte[] a, int from, int to) {
        checkRange(a.length, from, to);
        int[] keys = new int[to - from];
        for (int i = 0; i < keys.length; i++) keys[i] = a[from + i];
        sort(keys);
        for (int i = 0; i < keys.length; i++) a[from + i] = (byte) keys[i];
    }

    public static int binarySearch(byte[] a, int from, int to, byte key) {
        checkRange(a.length, from, to);
        return search(from, to, i -> Byte.compare(a[i], key));
    }

    // char[]

    public static void fill(char[] a, char value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(char[] a, int from, int to, char value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static char[] copyOf(char[] a, int length) {
        char[] copy = new char[length];
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static char[] copyOfRange(char[] a, int from, int to) {
        char[] copy = new char[rangeLength(from, to)];
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(char[] a, char[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(char[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (char element : a) hash = 31 * hash + Character.hashCode(element);
        return hash;
    }

    public static String toString(char[] a) { return a == null ? "null" : join(a.length, i -> String.valueOf(a[i])); }
    public static void sort(char[] a) { sort(a, 0, a.length); }
    public static int binarySearch(char[] a, char key) { return binarySearch(a, 0, a.length, key); }

    public static void sort(char[] a, int from, int to) {
        checkRange(a.length, from, to);
        int[] keys = new int[to - from];
        for (int i = 0; i < keys.length; i++) keys[i] = a[from + i];
        sort(keys);
        for (int i = 0; i < keys.length; i++) a[from + i] = (char) keys[i];
    }

    public static int binarySearch(char[] a, int from, int to, char key) {
        checkRange(a.length, from, to);
        return search(from, to, i -> Character.compare(a[i], key));
    }

    // short[]

    public static void fill(short[] a, short value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(short[] a, int from, int to, short value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static short[] copyOf(short[] a, int length) {
        short[] copy = new short[length];
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static short[] copyOfRange(short[] a, int from, int to) {
        short[] copy = new short[rangeLength(from, to)];
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(short[] a, short[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(short[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (short element : a) hash = 31 * hash + Short.hashCode(element);
        return hash;
    }

    public static String toString(short[] a) { return a == null ? "null" : join(a.length, i -> String.valueOf(a[i])); }
    public static void sort(short[] a) { sort(a, 0, a.length); }
    public static int binarySearch(short[] a, short key) { return binarySearch(a, 0, a.length, key); }

    public static void sort(short[] a, int from, int to) {
        checkRange(a.length, from, to);
        int[] keys = new int[to - from];
        for (int i = 0; i < keys.length; i++) keys[i] = a[from + i];
        sort(keys);
        for (int i = 0; i < keys.length; i++) a[from + i] = (short) keys[i];
    }

    public static int binarySearch(short[] a, int from, int to, short key) {
        checkRange(a.length, from, to);
        return search(from, to, i -> Short.compare(a[i], key));
    }

    // int[]

    public static void fill(int[] a, int value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(int[] a, int from, int to, int value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static int[] copyOf(int[] a, int length) {
        int[] copy = new int[length];
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static int[] copyOfRange(int[] a, int from, int to) {
        int[] copy = new int[rangeLength(from, to)];
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(int[] a, int[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(int[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (int element : a) hash = 31 * hash + Integer.hashCode(element);
        return hash;
    }

    public static String toString(int[] a) { return a == null ? "null" : join(a.length, i -> String.valueOf(a[i])); }
    public static void sort(int[] a) { sort(a, 0, a.length); }
    public static int binarySearch(int[] a, int key) { return binarySearch(a, 0, a.length, key); }

    public static void sort(int[] a, int from, int to) {
        checkRange(a.length, from, to);
        QuickSort.sort(a, from, to);
    }

    public static int binarySearch(int[] a, int from, int to, int key) {
        checkRange(a.length, from, to);
        return search(from, to, i -> Integer.compare(a[i], key));
    }

    public static void setAll(int[] a, IntUnaryOperator element) {
        Objects.requireNonNull(element);
        for (int i = 0; i < a.length; i++) a[i] = element.applyAsInt(i);
    }

    // long[]

    public static void fill(long[] a, long value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(long[] a, int from, int to, long value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static long[] copyOf(long[] a, int length) {
        long[] copy = new long[length];
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static long[] copyOfRange(long[] a, int from, int to) {
        long[] copy = new long[rangeLength(from, to)];
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(long[] a, long[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(long[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (long element : a) hash = 31 * hash + Long.hashCode(element);
        return hash;
    }

    public static String toString(long[] a) { return a == null ? "null" : join(a.length, i -> String.valueOf(a[i])); }
    public static void sort(long[] a) { sort(a, 0, a.length); }
    public static int binarySearch(long[] a, long key) { return binarySearch(a, 0, a.length, key); }

    public static void sort(long[] a, int from, int to) {
        checkRange(a.length, from, to);
        QuickSort.sort(a, from, to);
    }

    public static int binarySearch(long[] a, int from, int to, long key) {
        checkRange(a.length, from, to);
        return search(from, to, i -> Long.compare(a[i], key));
    }

    public static void setAll(long[] a, IntToLongFunction element) {
        Objects.requireNonNull(element);
        for (int i = 0; i < a.length; i++) a[i] = element.applyAsLong(i);
    }

    // float[]

    public static void fill(float[] a, float value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(float[] a, int from, int to, float value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static float[] copyOf(float[] a, int length) {
        float[] copy = new float[length];
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static float[] copyOfRange(float[] a, int from, int to) {
        float[] copy = new float[rangeLength(from, to)];
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(float[] a, float[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (Float.compare(a[i], b[i]) != 0) return false;
        return true;
    }

    public static int hashCode(float[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (float element : a) hash = 31 * hash + Float.hashCode(element);
        return hash;
    }

    public static String toString(float[] a) { return a == null ? "null" : join(a.length, i -> String.valueOf(a[i])); }
    public static void sort(float[] a) { sort(a, 0, a.length); }
    public static int binarySearch(float[] a, float key) { return binarySearch(a, 0, a.length, key); }

    public static void sort(float[] a, int from, int to) {
        checkRange(a.length, from, to);
        int[] keys = new int[to - from];
        for (int i = 0; i < keys.length; i++) keys[i] = QuickSort.ordered(Float.floatToIntBits(a[from + i]));
        sort(keys);
        for (int i = 0; i < keys.length; i++) a[from + i] = Float.intBitsToFloat(QuickSort.ordered(keys[i]));
    }

    public static int binarySearch(float[] a, int from, int to, float key) {
        checkRange(a.length, from, to);
        return search(from, to, i -> Float.compare(a[i], key));
    }

    // double[]

    public static void fill(double[] a, double value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    public static void fill(double[] a, int from, int to, double value) {
        checkRange(a.length, from, to);
        for (int i = from; i < to; i++) a[i] = value;
    }

    public static double[] copyOf(double[] a, int length) {
        double[] copy = new double[length];
        Native.arraycopy(a, 0, copy, 0, Math.min(a.length, length));
        return copy;
    }

    public static double[] copyOfRange(double[] a, int from, int to) {
        double[] copy = new double[rangeLength(from, to)];
        checkStart(a.length, from);
        Native.arraycopy(a, from, copy, 0, Math.min(a.length, to) - from);
        return copy;
    }

    public static boolean equals(double[] a, double[] b) {
        if (a == b) return true;
        if (a == null || b == null || a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (Double.compare(a[i], b[i]) != 0) return false;
        return true;
    }

    public static int hashCode(double[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (double element : a) hash = 31 * hash + Double.hashCode(element);
        return hash;
    }

    public static String toString(double[] a) { return a == null ? "null" : join(a.length, i -> String.valueOf(a[i])); }
    public static void sort(double[] a) { sort(a, 0, a.length); }
    public static int binarySearch(double[] a, double key) { return binarySearch(a, 0, a.length, key); }

    public static void sort(double[] a, int from, int to) {
        checkRange(a.length, from, to);
        long[] keys = new long[to - from];
        for (int i = 0; i < keys.length; i++) keys[i] = QuickSort.ordered(Double.doubleToLongBits(a[from + i]));
        sort(keys);
        for (int i = 0; i < keys.length; i++) a[from + i] = Double.longBitsToDouble(QuickSort.ordered(keys[i]));
    }

    public static int binarySearch(double[] a, int from, int to, double key) {
        checkRange(a.length, from, to);
        return search(from, to, i -> Double.compare(a[i], key));
    }

    public static void setAll(double[] a, IntToDoubleFunction element) {
        Objects.requireNonNull(element);
        for (int i = 0; i < a.length; i++) a[i] = element.applyAsDouble(i);
    }
}
