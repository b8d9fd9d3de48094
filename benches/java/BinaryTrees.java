/** The workload binary-trees.ir, function for function. */
public final class BinaryTrees {
    static final class Tree {
        final Tree left;
        final Tree right;

        Tree(Tree left, Tree right) {
            this.left = left;
            this.right = right;
        }

        static Tree build(long depth) {
            if (depth > 0) {
                Tree left = build(depth - 1);
                Tree right = build(depth - 1);
                return new Tree(left, right);
            }
            return new Tree(null, null);
        }

        long count() {
            return left == null ? 1 : left.count() + right.count() + 1;
        }
    }

    static long depthFor(long nodes) {
        long depth = 0;
        while (4L << depth <= nodes) {
            depth++;
        }
        return depth;
    }

    static long churn(long depth, long trees) {
        long total = 0;
        for (long i = 0; i < trees; i++) {
            total += Tree.build(depth).count();
        }
        return total;
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        long deepest = Math.min(depthFor(size), 16);
        Tree kept = Tree.build(deepest);
        long total = 0;
        for (long depth = 4; depth <= deepest; depth += 4) {
            total += churn(depth, size / (2L << depth));
        }
        System.out.println("short-lived " + total + ", long-lived " + kept.count());
    }
}
