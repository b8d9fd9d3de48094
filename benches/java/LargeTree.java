/** The workload large-tree.ir, function for function. */
public final class LargeTree {
    static final class Element {
        Element left;
        Element right;
        long weight;
    }

    static Element document;

    static Element build(long nodes) {
        if (nodes == 0) {
            return null;
        }
        Element element = new Element();
        element.weight = nodes;
        long onLeft = (nodes - 1) * 3 / 8;
        element.left = build(onLeft);
        element.right = build(nodes - 1 - onLeft);
        return element;
    }

    static long digest(Element element, long sum) {
        for (; element != null; element = element.right) {
            sum = digest(element.left, sum * 31 + element.weight);
        }
        return sum;
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        long sum = 0;
        do {
            document = null;
            long nodes = Math.min(size, 4_000_000);
            document = build(nodes);
            for (int walks = 4; walks > 0; walks--) {
                sum = digest(document, sum);
            }
            size -= nodes;
        } while (size > 0);
        document = null;
        System.out.println("digest " + sum);
    }
}
