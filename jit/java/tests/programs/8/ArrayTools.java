import static support.Show.*;

import java.util.*;

public class ArrayTools {
    public static void main(String[] args) {
        Random random = new Random(1);
        for (int size : new int[] {0, 1, 2, 30, 200}) {
            int[] ints = new int[size];
            long[] longs = new long[size];
            Integer[] boxes = new Integer[size];
            Arrays.setAll(ints, i -> random.nextInt(50) - 25);
            Arrays.setAll(longs, i -> random.nextLong());
            Arrays.setAll(boxes, i -> random.nextInt(1000));
            Arrays.sort(ints);
            Arrays.sort(longs, size / 4, size);
            Arrays.sort(boxes, Comparator.comparing(x -> x % 10));
            show(Arrays.toString(ints), Arrays.hashCode(longs), Arrays.toString(boxes), Arrays.binarySearch(ints, 3), Arrays.binarySearch(ints, 99));
        }
        double[] doubles = {1.5, Double.NaN, 0.0, -0.0, -2, 1 / 0.0};
        char[] chars = "sorting".toCharArray();
        byte[] bytes = {5, -5, 0};
        String[] words = {"pear", "apple", "fig"};
        Arrays.sort(doubles);
        Arrays.sort(chars);
        Arrays.sort(bytes);
        Arrays.sort(words);
        show(Arrays.toString(doubles), new String(chars), Arrays.toString(bytes), Arrays.binarySearch(words, "fig"), Arrays.equals(doubles, doubles.clone()));
        Arrays.fill(chars, 1, 3, '-');
        String[] longer = Arrays.copyOf(words, 4);
        show(Arrays.toString(chars), Arrays.toString(longer), longer.getClass(), Arrays.toString(Arrays.copyOfRange(bytes, 2, 5)));
        Object[] nested = {new int[] {1}, words, null, new boolean[][] {{true}}};
        show(Arrays.deepToString(nested), Arrays.deepHashCode(nested), Arrays.deepEquals(nested, nested.clone()), Arrays.toString((int[]) null));
        nested[2] = nested;
        show(Arrays.deepToString(nested), Objects.hash(1, "a", null), Objects.equals(null, null), Objects.toString(null, "default"));
        attempt(() -> Arrays.copyOf(words, -1));
        attempt(() -> Arrays.copyOfRange(bytes, 2, 1));
        attemptType(() -> Arrays.copyOfRange(bytes, 4, 5));
        attemptType(() -> Arrays.fill(bytes, 0, 4, (byte) 0));
        attemptType(() -> Arrays.sort(new Object[] {1, "a"}));
        attempt(() -> Objects.requireNonNull(null, "needed"));

        BitSet bits = new BitSet();
        bits.set(3);
        bits.set(60, 70);
        bits.flip(64);
        BitSet other = (BitSet) bits.clone();
        other.set(200);
        other.clear(3);
        show(bits, bits.cardinality(), bits.length(), bits.nextSetBit(4), bits.nextClearBit(60), bits.nextSetBit(70), bits.get(999), bits.hashCode());
        bits.xor(other);
        show(bits, bits.size(), bits.equals(other));
    }
}
