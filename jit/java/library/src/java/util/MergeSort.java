package java.util;

import unbar.Native;

/** The stable sort for objects. A null order is the natural one. */
final class MergeSort {
    private static final int SHORT_RUN = 8;
    /** The JDK sorts fewer elements than this by insertion alone. */
    private static final int SHORT_ARRAY = 32;

    private MergeSort() {}

    static void sort(Object[] a, int from, int to, Comparator<Object> order) {
        if (to - from < SHORT_ARRAY) insertAll(a, from, to, order);
        else sort(a, from, to, order, Native.newArrayLike(a, (to - from) / 2));
    }

    private static void sort(Object[] a, int from, int to, Comparator<Object> order, Object[] spare) {
        if (to - from <= SHORT_RUN) {
            insertAll(a, from, to, order);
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

    /** Binary insertion after the run at the start. A comparison that throws loses no element. */
    private static void insertAll(Object[] a, int from, int to, Comparator<Object> order) {
        for (int next = orderedRun(a, from, to, order); next < to; next++) {
            Object held = a[next];
            int place = from;
            for (int end = next; place < end; ) {
                int middle = place + end >>> 1;
                if (Collections.compare(order, held, a[middle]) < 0) end = middle;
                else place = middle + 1;
            }
            for (int at = next; at > place; at--) a[at] = a[at - 1];
            a[place] = held;
        }
    }

    /** Where the run at the start ends. One that strictly descends is turned round. */
    private static int orderedRun(Object[] a, int from, int to, Comparator<Object> order) {
        if (to - from < 2) return to;
        boolean descends = Collections.compare(order, a[from + 1], a[from]) < 0;
        int end = from + 2;
        while (end < to && Collections.compare(order, a[end], a[end - 1]) < 0 == descends) end++;
        for (int i = from, j = end - 1; descends && i < j; i++, j--) {
            Object held = a[i];
            a[i] = a[j];
            a[j] = held;
        }
        return end;
    }
}
