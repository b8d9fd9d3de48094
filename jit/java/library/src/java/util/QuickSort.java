package java.util;

/** Sorts primitives. Pivots come from a pseudo-random sequence, so that no natural order of input is slow. */
final class QuickSort {
    private static final int SHORT_RUN = 24;

    private QuickSort() {}

    private static long nextSeed(long seed) { return seed * 6364136223846793005L + 1442695040888963407L; }
    private static int pick(long seed, int from, int to) { return from + (int) ((seed >>> 33) * (to - from) >>> 31); }

    /** Maps the bits of a float to a key with the order of Float.compare, and back. */
    static int ordered(int bits) { return bits < 0 ? bits ^ Integer.MAX_VALUE : bits; }

    static void sort(int[] a, int from, int to) {
        for (long seed = 31L * from + to; to - from > SHORT_RUN; ) {
            seed = nextSeed(seed);
            int pivot = a[pick(seed, from, to)];
            int left = from;
            int right = to - 1;
            while (left <= right) {
                while (a[left] < pivot) left++;
                while (a[right] > pivot) right--;
                if (left > right) break;
                int held = a[left];
                a[left++] = a[right];
                a[right--] = held;
            }
            // Recursion takes the shorter side, which bounds its depth.
            if (right - from < to - left) {
                sort(a, from, right + 1);
                from = left;
            } else {
                sort(a, left, to);
                to = right + 1;
            }
        }
        for (int next = from + 1; next < to; next++) {
            int held = a[next];
            int at = next;
            for (; at > from && a[at - 1] > held; at--) a[at] = a[at - 1];
            a[at] = held;
        }
    }

    /** Maps the bits of a double to a key with the order of Double.compare, and back. */
    static long ordered(long bits) { return bits < 0 ? bits ^ Long.MAX_VALUE : bits; }

    static void sort(long[] a, int from, int to) {
        for (long seed = 31L * from + to; to - from > SHORT_RUN; ) {
            seed = nextSeed(seed);
            long pivot = a[pick(seed, from, to)];
            int left = from;
            int right = to - 1;
            while (left <= right) {
                while (a[left] < pivot) left++;
                while (a[right] > pivot) right--;
                if (left > right) break;
                long held = a[left];
                a[left++] = a[right];
                a[right--] = held;
            }
            // Recursion takes the shorter side, which bounds its depth.
            if (right - from < to - left) {
                sort(a, from, right + 1);
                from = left;
            } else {
                sort(a, left, to);
                to = right + 1;
            }
        }
        for (int next = from + 1; next < to; next++) {
            long held = a[next];
            int at = next;
            for (; at > from && a[at - 1] > held; at--) a[at] = a[at - 1];
            a[at] = held;
        }
    }
}
