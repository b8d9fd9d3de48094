/** The workload lifetimes.ir, function for function. */
public final class Lifetimes {
    static final class Node {
        Node left;
        Node right;
        int i;
        int j;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }

        Node() {
            this(null, null);
        }

        static long count(Node node) {
            return node == null ? 0 : count(node.left) + count(node.right) + 1;
        }
    }

    static Node[] recent;
    static long built;

    static long treeSize(int depth) {
        return (2L << depth) - 1;
    }

    static void populate(int depth, Node node) {
        if (depth > 0) {
            node.left = new Node();
            node.right = new Node();
            populate(depth - 1, node.left);
            populate(depth - 1, node.right);
        }
    }

    static Node makeTree(int depth) {
        if (depth <= 0) {
            return new Node();
        }
        Node left = makeTree(depth - 1);
        Node right = makeTree(depth - 1);
        return new Node(left, right);
    }

    static void retire(Node tree) {
        long number = built++;
        if (number % 8 == 0) {
            recent[(int) (number / 8 % recent.length)] = tree;
        }
    }

    static void construct(int depth, long size) {
        long trees = size / treeSize(depth);
        for (long i = 0; i < trees; i++) {
            Node tree = new Node();
            populate(depth, tree);
            retire(tree);
        }
        for (long i = 0; i < trees; i++) {
            retire(makeTree(depth));
        }
    }

    static double[] reciprocals(int length) {
        double[] array = new double[length];
        for (int i = 0; i < length; i++) {
            array[i] = 1.0 / (i + 1);
        }
        return array;
    }

    static long countRecent() {
        long total = 0;
        for (Node tree : recent) {
            total += Node.count(tree);
        }
        return total;
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        recent = new Node[16];
        int deepest = 2;
        while (treeSize(deepest + 2) <= size && deepest + 2 <= 16) {
            deepest += 2;
        }
        Node kept = new Node();
        populate(deepest, kept);
        double[] array = reciprocals((int) treeSize(deepest));
        for (int depth = 4; depth <= deepest; depth += 2) {
            construct(depth, size);
        }
        System.out.println("trees " + built + ", recent " + countRecent()
                + ", long-lived " + Node.count(kept) + ", sample " + array[3]);
    }
}
