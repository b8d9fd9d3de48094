/** The workload red-black-tree.ir, function for function. */
public final class RedBlackTree {
    static final class Box {
        final long value;

        Box(long value) {
            this.value = value;
        }

        long get() {
            return value;
        }
    }

    static final class Node {
        long key;
        Object value;
        Node left;
        Node right;
        Node parent;
        boolean red = true;

        Node(long key, Object value, Node parent) {
            this.key = key;
            this.value = value;
            this.parent = parent;
        }

        Node child(boolean onLeft) {
            return onLeft ? left : right;
        }

        void setChild(boolean onLeft, Node child) {
            if (onLeft) {
                left = child;
            } else {
                right = child;
            }
        }

        boolean isLeftChild() {
            return parent.left == this;
        }

        static boolean isRed(Node node) {
            return node != null && node.red;
        }

        static long blackHeight(Node node) {
            if (node == null) {
                return 0;
            }
            long height = blackHeight(node.left);
            if (height != blackHeight(node.right)) {
                throw new IllegalStateException("the tree is not balanced");
            }
            return node.red ? height : height + 1;
        }
    }

    static final class TreeMap {
        Node root;
        long size;

        void replace(Node node, Node heir) {
            Node parent = node.parent;
            if (parent == null) {
                root = heir;
            } else {
                parent.setChild(node.isLeftChild(), heir);
            }
            if (heir != null) {
                heir.parent = parent;
            }
        }

        void rotate(Node node, boolean leftward) {
            Node riser = node.child(!leftward);
            Node inner = riser.child(leftward);
            node.setChild(!leftward, inner);
            if (inner != null) {
                inner.parent = node;
            }
            replace(node, riser);
            riser.setChild(leftward, node);
            node.parent = riser;
        }

        void balanceInsert(Node node) {
            while (Node.isRed(node.parent)) {
                Node parent = node.parent;
                Node grandparent = parent.parent;
                boolean side = parent.isLeftChild();
                Node uncle = grandparent.child(!side);
                if (!Node.isRed(uncle)) {
                    if (parent.child(!side) == node) {
                        rotate(parent, side);
                        parent = node;
                    }
                    parent.red = false;
                    grandparent.red = true;
                    rotate(grandparent, !side);
                    break;
                }
                parent.red = false;
                uncle.red = false;
                grandparent.red = true;
                node = grandparent;
            }
            root.red = false;
        }

        void put(long key, Object value) {
            Node parent = null;
            boolean onLeft = false;
            for (Node node = root; node != null; node = node.child(onLeft)) {
                if (key == node.key) {
                    node.value = value;
                    return;
                }
                parent = node;
                onLeft = key < node.key;
            }
            Node node = new Node(key, value, parent);
            if (parent == null) {
                root = node;
            } else {
                parent.setChild(onLeft, node);
            }
            balanceInsert(node);
            size++;
        }

        Node find(long key) {
            Node node = root;
            while (node != null && key != node.key) {
                node = node.child(key < node.key);
            }
            return node;
        }

        void balanceDelete(Node node) {
            while (node != root && !node.red) {
                Node parent = node.parent;
                boolean side = node.isLeftChild();
                Node sibling = parent.child(!side);
                if (sibling.red) {
                    sibling.red = false;
                    parent.red = true;
                    rotate(parent, side);
                    sibling = parent.child(!side);
                }
                Node far = sibling.child(!side);
                if (!Node.isRed(far)) {
                    Node near = sibling.child(side);
                    if (!Node.isRed(near)) {
                        sibling.red = true;
                        node = parent;
                        continue;
                    }
                    near.red = false;
                    sibling.red = true;
                    rotate(sibling, !side);
                    far = sibling;
                    sibling = near;
                }
                sibling.red = parent.red;
                parent.red = false;
                far.red = false;
                rotate(parent, side);
                return;
            }
            node.red = false;
        }

        void splice(Node node) {
            Node heir = node.left != null ? node.left : node.right;
            if (heir != null) {
                replace(node, heir);
                heir.red = false;
            } else {
                balanceDelete(node);
                replace(node, null);
            }
        }

        Object remove(long key) {
            Node node = find(key);
            if (node == null) {
                return null;
            }
            Object removed = node.value;
            if (node.left != null && node.right != null) {
                Node successor = node.right;
                while (successor.left != null) {
                    successor = successor.left;
                }
                node.key = successor.key;
                node.value = successor.value;
                node = successor;
            }
            splice(node);
            size--;
            return removed;
        }
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        long keys = Math.min(Math.max(size / 4, 1), 50000);
        TreeMap map = new TreeMap();
        Random random = new Random(2);
        long sum = 0;
        for (long i = 0; i < size; i++) {
            long key = random.below(keys);
            if (random.below(5) < 3) {
                map.put(key, new Box(i));
            } else {
                Object removed = map.remove(key);
                if (removed != null) {
                    sum = sum * 31 + ((Box) removed).get();
                }
            }
        }
        System.out.println(
                "entries " + map.size + ", black height " + Node.blackHeight(map.root) + ", checksum " + sum);
    }
}
