package java.util;

/** An AVL tree. A node keeps its key for life, so iterators and entries survive the removal of others. */
final class Tree<K, V> {
    static final class Node<K, V> extends AbstractEntry<K, V> {
        private Node<K, V> parent;
        private Node<K, V> left;
        private Node<K, V> right;
        private int height = 1;

        Node(K key, V value) { super(key, value); }

        private Node<K, V> child(boolean up) { return up ? right : left; }

        private void adopt(boolean up, Node<K, V> child) {
            if (up) right = child;
            else left = child;
            if (child != null) child.parent = this;
        }

        private Node<K, V> extreme(boolean up) {
            Node<K, V> node = this;
            while (node.child(up) != null) node = node.child(up);
            return node;
        }

        /** The next node upwards or downwards in the order of keys. */
        Node<K, V> neighbour(boolean up) {
            if (child(up) != null) return child(up).extreme(!up);
            Node<K, V> node = this;
            while (node.parent != null && node.parent.child(up) == node) node = node.parent;
            return node.parent;
        }
    }

    final Comparator<? super K> order;
    private Node<K, V> root;
    int size;
    int modCount;

    Tree(Comparator<? super K> order) { this.order = order; }

    int compare(K a, K b) { return Collections.compare(order, a, b); }
    Node<K, V> extreme(boolean up) { return root == null ? null : root.extreme(up); }

    Node<K, V> find(K key) {
        // Even an empty tree refuses a key that has no natural order.
        if (order == null) Objects.requireNonNull((Comparable<?>) key);
        Node<K, V> node = root;
        for (int side; node != null && (side = compare(key, node.key)) != 0; ) node = node.child(side > 0);
        return node;
    }

    /** The nearest node above or below the key. */
    Node<K, V> nearest(K key, boolean up, boolean inclusive) {
        Node<K, V> best = null;
        for (Node<K, V> node = root; node != null; ) {
            int side = compare(key, node.key);
            if (side == 0) return inclusive ? node : node.neighbour(up);
            if (side < 0 == up) best = node;
            node = node.child(side > 0);
        }
        return best;
    }

    V put(K key, V value) {
        // Even the first key must prove that it can be compared.
        int side = root == null ? compare(key, key) : 0;
        Node<K, V> parent = null;
        for (Node<K, V> node = root; node != null; parent = node, node = node.child(side > 0)) {
            side = compare(key, node.key);
            if (side == 0) return node.setValue(value);
        }
        if (parent == null) root = new Node<>(key, value);
        else parent.adopt(side > 0, new Node<>(key, value));
        changed(parent, 1);
        return null;
    }

    void remove(Node<K, V> node) {
        if (node.left == null || node.right == null) {
            replace(node, node.child(node.left == null));
            changed(node.parent, -1);
            return;
        }
        Node<K, V> heir = node.neighbour(true);
        Node<K, V> shortened = heir.parent == node ? heir : heir.parent;
        replace(heir, heir.right);
        replace(node, heir);
        heir.adopt(false, node.left);
        heir.adopt(true, node.right);
        heir.height = node.height;
        changed(shortened, -1);
    }

    void clear() {
        root = null;
        changed(null, -size);
    }

    private void replace(Node<K, V> node, Node<K, V> other) {
        if (node.parent != null) {
            node.parent.adopt(node.parent.right == node, other);
        } else {
            root = other;
            if (other != null) other.parent = null;
        }
    }

    private static int height(Node<?, ?> node) { return node == null ? 0 : node.height; }
    private static void measure(Node<?, ?> node) { node.height = 1 + Math.max(height(node.left), height(node.right)); }

    /** Restores balance from this node towards the root, until a height is as it was. */
    private void changed(Node<K, V> node, int sizeChange) {
        size += sizeChange;
        modCount++;
        for (; node != null; node = node.parent) {
            int before = node.height;
            int lean = height(node.right) - height(node.left);
            if (Math.abs(lean) > 1) {
                boolean up = lean > 0;
                Node<K, V> tall = node.child(up);
                if (height(tall.child(!up)) > height(tall.child(up))) lift(tall, !up);
                node = lift(node, up);
            }
            measure(node);
            if (node.height == before) return;
        }
    }

    /** Rotates a child into its parent's place, and returns it. */
    private Node<K, V> lift(Node<K, V> node, boolean up) {
        Node<K, V> child = node.child(up);
        replace(node, child);
        node.adopt(up, child.child(!up));
        child.adopt(!up, node);
        measure(node);
        measure(child);
        return child;
    }
}
