package java.util;

import unbar.Native;

/** The stable sort for objects. A null order is the natural one. */
final class MergeSort {
    private static final int SHORT_RUN = 8;

    private MergeSort() {}

    static void sort(Object[] a, int from, int to, Comparator<Object> order) {
        sort(a, from, to, order, to - from > SHORT_RUN ? Native.newArrayLike(a, (to - from) / 2) : null);
    }

    private static void sort(Object[] a, int from, int to, Comparator<Object> order, Object[] spare) {
        if (to - from <= SHORT_RUN) {
            for (int next = from + 1; next < to; next++) insert(a, from, next, order);
            return;
        }
        int half = (to - from) / 2;
        int right = from + half;
        sort(a, from, right, order, spare);
        sort(a, right, to, order, spare);
        if (Collections.compare(order, a[right], a[right - 1]) >= 0) return;
        Native.arraycopy(a, from, spare, 0, half);
        for (int left = 0, at = from; left < half; at++) {
            a[at] = right < to && Collections.compare(order, a[right], spare[left]) < 0 ? a[right++] : spare[left++];
        }
    }

    private static void insert(Object[] a, int from, int at, Comparator<Object> order) {
        Object held = a[at];
        for (; at > from && Collections.compare(order, held, a[at - 1]) < 0; at--) a[at] = a[at - 1];
        a[at] = held;
    }
}
