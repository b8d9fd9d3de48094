package java.util;

/** Text, equality and hashes that look inside nested arrays. */
final class DeepArrays {
    private DeepArrays() {}

    static String toString(Object value, ArrayList<Object> enclosing) {
        if (value instanceof boolean[] a) return Arrays.toString(a);
        if (value instanceof byte[] a) return Arrays.toString(a);
        if (value instanceof char[] a) return Arrays.toString(a);
        if (value instanceof short[] a) return Arrays.toString(a);
        if (value instanceof int[] a) return Arrays.toString(a);
        if (value instanceof long[] a) return Arrays.toString(a);
        if (value instanceof float[] a) return Arrays.toString(a);
        if (value instanceof double[] a) return Arrays.toString(a);
        if (!(value instanceof Object[] array)) return String.valueOf(value);
        if (enclosing.contains(array)) return "[...]";
        enclosing.add(array);
        StringJoiner text = new StringJoiner(", ", "[", "]");
        for (Object element : array) text.add(toString(element, enclosing));
        enclosing.removeLast();
        return text.toString();
    }

    static int hashCode(Object value) {
        if (value instanceof boolean[] a) return Arrays.hashCode(a);
        if (value instanceof byte[] a) return Arrays.hashCode(a);
        if (value instanceof char[] a) return Arrays.hashCode(a);
        if (value instanceof short[] a) return Arrays.hashCode(a);
        if (value instanceof int[] a) return Arrays.hashCode(a);
        if (value instanceof long[] a) return Arrays.hashCode(a);
        if (value instanceof float[] a) return Arrays.hashCode(a);
        if (value instanceof double[] a) return Arrays.hashCode(a);
        if (!(value instanceof Object[] array)) return Objects.hashCode(value);
        int hash = 1;
        for (Object element : array) hash = 31 * hash + hashCode(element);
        return hash;
    }

    static boolean equals(Object left, Object right) {
        if (left == right) return true;
        if (left == null || right == null) return false;
        if (left instanceof boolean[] a && right instanceof boolean[] b) return Arrays.equals(a, b);
        if (left instanceof byte[] a && right instanceof byte[] b) return Arrays.equals(a, b);
        if (left instanceof char[] a && right instanceof char[] b) return Arrays.equals(a, b);
        if (left instanceof short[] a && right instanceof short[] b) return Arrays.equals(a, b);
        if (left instanceof int[] a && right instanceof int[] b) return Arrays.equals(a, b);
        if (left instanceof long[] a && right instanceof long[] b) return Arrays.equals(a, b);
        if (left instanceof float[] a && right instanceof float[] b) return Arrays.equals(a, b);
        if (left instanceof double[] a && right instanceof double[] b) return Arrays.equals(a, b);
        if (!(left instanceof Object[] a && right instanceof Object[] b)) return left.equals(right);
        if (a.length != b.length) return false;
        for (int i = 0; i < a.length; i++) if (!equals(a[i], b[i])) return false;
        return true;
    }
}
