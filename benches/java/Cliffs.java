import java.util.HashMap;

/** Short programs that each lean on one part of a collector. The arguments are a name and a size. */
public final class Cliffs {
    static final class Node {
        Node left;
        Node right;
        int value = 1;
    }

    static volatile Object latest;
    static Object plain;

    static Node build(int depth) {
        Node node = new Node();
        if (depth > 1) {
            node.left = build(depth - 1);
            node.right = build(depth - 1);
        }
        return node;
    }

    static int count(Node node) {
        int left = node.left == null ? 0 : count(node.left);
        return node.value + left + (node.right == null ? 0 : count(node.right));
    }

    /** Builds a tree of that depth, and walks it twelve times, left first. */
    static long walk(int depth) {
        Node tree = build(depth);
        long total = 0;
        for (int round = 0; round < 12; round++) {
            total += count(tree);
        }
        return total;
    }

    /** Makes as many short-lived objects as a table has elements, and stores a few in one of those. */
    static long sparse(int length) {
        Object[] table = new Object[length];
        System.gc();
        for (int i = 0; i < length; i++) {
            long[] object = new long[1];
            plain = object;
            if (i % 16384 == 0) {
                table[500] = object;
            }
        }
        return table.length;
    }

    /** Makes 1,500 short-lived arrays of references. */
    static long references(int length) {
        for (int i = 0; i < 1500; i++) {
            latest = new Object[length];
        }
        return length;
    }

    /** Makes 1,500 short-lived arrays of bytes, beside a map with about half as many entries as each has bytes. */
    static long bytes(int length) {
        HashMap<Integer, Integer> map = new HashMap<>();
        for (int i = 0; i < length / 2; i++) {
            map.put(i * 0x9E3779B1, i);
        }
        for (int i = 0; i < 1500; i++) {
            latest = new byte[length];
        }
        return map.size();
    }

    /** Fills a table with small arrays, five times over. */
    static long refill(int length) {
        long[][] table = new long[length][];
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < length; i++) {
                table[i] = new long[6];
            }
        }
        return table[0].length;
    }

    public static void main(String[] args) {
        int size = Integer.parseInt(args[1]);
        System.out.println(switch (args[0]) {
            case "walk" -> walk(size);
            case "sparse" -> sparse(size);
            case "references" -> references(size);
            case "bytes" -> bytes(size);
            case "refill" -> refill(size);
            default -> throw new IllegalArgumentException(args[0]);
        });
    }
}
