package java.util;

import java.io.Serializable;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** A window on a tree, with optional bounds and a direction. Its views are other windows on the same tree. */
class TreeWindow<K, V> extends NodeMap<K, V> implements NavigableMap<K, V>, Serializable {
    private static final class Bound<K> {
        final K key;
        final boolean inclusive;

        Bound(K key, boolean inclusive) {
            this.key = key;
            this.inclusive = inclusive;
        }
    }

    Tree<K, V> tree;
    /** The map behind this view, or null in that map. A subclass of it sees what its views put, get and remove. */
    private final TreeWindow<K, V> whole;
    private final Bound<K> low;
    private final Bound<K> high;
    private final boolean ascending;

    TreeWindow(Comparator<? super K> order) { this(new Tree<>(order), null, null, null, true); }

    private TreeWindow(Tree<K, V> tree, TreeWindow<K, V> whole, Bound<K> low, Bound<K> high, boolean ascending) {
        this.tree = tree;
        this.whole = whole;
        this.low = low;
        this.high = high;
        this.ascending = ascending;
    }

    private Bound<K> bound(boolean up) { return up ? high : low; }
    private boolean isWhole() { return low == null && high == null; }
    private boolean covers(K key) { return !beyond(key, false, true) && !beyond(key, true, true); }

    private K covered(K key) {
        if (!covers(key)) throw new IllegalArgumentException("key out of range");
        return key;
    }

    Tree.Node<K, V> entryOf(Object key) { return covers((K) key) ? tree.find((K) key) : null; }
    final void insert(K key, V value) { tree.put(covered(key), value); }
    final void delete(AbstractEntry<K, V> node) { tree.remove((Tree.Node<K, V>) node); }
    final int version() { return tree.modCount; }
    final Iterator<Entry<K, V>> entries() { return new Cursor(); }

    /** The handler is here, and not inherited, so that only the comparisons of trees come under it. */
    public boolean accepts$(Object key) {
        try {
            entryOf(key);
            return true;
        } catch (ClassCastException | NullPointerException refused) {
            return false;
        }
    }

    /** Whether the key is past the upper or lower bound. One that is not `inclusive` may sit on an exclusive bound. */
    private boolean beyond(K key, boolean up, boolean inclusive) {
        Bound<K> bound = bound(up);
        if (bound == null) return false;
        int side = tree.compare(key, bound.key);
        return side == 0 ? inclusive && !bound.inclusive : side > 0 == up;
    }

    private Tree.Node<K, V> unlessBeyond(Tree.Node<K, V> node, boolean up) {
        return node == null || beyond(node.key, up, true) ? null : node;
    }

    private Tree.Node<K, V> extreme(boolean up) {
        Bound<K> bound = bound(up);
        return unlessBeyond(bound == null ? tree.extreme(up) : tree.nearest(bound.key, !up, bound.inclusive), !up);
    }

    private Tree.Node<K, V> nearest(K key, boolean up, boolean inclusive) {
        return beyond(key, !up, true) ? extreme(!up) : unlessBeyond(tree.nearest(key, up, inclusive), up);
    }

    static <K> K key(Entry<K, ?> entry) { return entry == null ? null : entry.getKey(); }
    private Entry<K, V> snapshot(Entry<K, V> entry) { return entry == null ? null : new SimpleImmutableEntry<>(entry); }

    private Entry<K, V> poll(Tree.Node<K, V> node) {
        if (node != null) tree.remove(node);
        return snapshot(node);
    }

    public int size() {
        if (isWhole()) return tree.size;
        int count = 0;
        for (Cursor cursor = new Cursor(); cursor.hasNext(); cursor.next()) count++;
        return count;
    }

    void forEachEntry(Consumer<Entry<K, V>> action) {
        if (whole == null) super.forEachEntry(action);
        else forEachInView(action);
    }

    public V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {
        return super.merge(covered(key), value, combine);
    }

    public V put(K key, V value) { return whole.put(covered(key), value); }
    public V get(Object key) { return covers((K) key) ? whole.get(key) : null; }
    public V remove(Object key) { return covers((K) key) ? whole.remove(key) : null; }
    public void clear() { AbstractCollection.removeEach(entrySet(), entry -> true); }
    public boolean isEmpty() { return isWhole() ? tree.size == 0 : extreme(false) == null; }
    public Comparator<? super K> comparator() { return ascending ? tree.order : Collections.reverseOrder(tree.order); }
    public K firstKey() { return Collections.present(extreme(!ascending)).key; }
    public K lastKey() { return Collections.present(extreme(ascending)).key; }
    public Entry<K, V> firstEntry() { return snapshot(extreme(!ascending)); }
    public Entry<K, V> lastEntry() { return snapshot(extreme(ascending)); }
    public Entry<K, V> pollFirstEntry() { return poll(extreme(!ascending)); }
    public Entry<K, V> pollLastEntry() { return poll(extreme(ascending)); }
    public Entry<K, V> lowerEntry(K key) { return snapshot(nearest(key, !ascending, false)); }
    public Entry<K, V> floorEntry(K key) { return snapshot(nearest(key, !ascending, true)); }
    public Entry<K, V> ceilingEntry(K key) { return snapshot(nearest(key, ascending, true)); }
    public Entry<K, V> higherEntry(K key) { return snapshot(nearest(key, ascending, false)); }
    public K lowerKey(K key) { return key(lowerEntry(key)); }
    public K floorKey(K key) { return key(floorEntry(key)); }
    public K ceilingKey(K key) { return key(ceilingEntry(key)); }
    public K higherKey(K key) { return key(higherEntry(key)); }

    // Views

    public SequencedSet<K> sequencedKeySet() { return new SequencedViews.Keys<>(this); }
    public SequencedCollection<V> sequencedValues() { return new SequencedViews.Values<>(this); }
    public SequencedSet<Entry<K, V>> sequencedEntrySet() { return new SequencedViews.CopiedEnds<>(this); }
    public Set<K> keySet() { return navigableKeySet(); }
    public NavigableSet<K> navigableKeySet() { return new TreeKeys<>(this); }
    public NavigableSet<K> descendingKeySet() { return descendingMap().navigableKeySet(); }
    public NavigableMap<K, V> descendingMap() { return window(low, high, !ascending); }
    public NavigableMap<K, V> headMap(K to, boolean inclusive) { return cut(to, inclusive, ascending, "toKey"); }
    public NavigableMap<K, V> tailMap(K from, boolean inclusive) { return cut(from, inclusive, !ascending, "fromKey"); }
    public SortedMap<K, V> headMap(K to) { return headMap(to, false); }
    public SortedMap<K, V> tailMap(K from) { return tailMap(from, true); }
    public SortedMap<K, V> subMap(K from, K to) { return subMap(from, true, to, false); }

    public NavigableMap<K, V> subMap(K from, boolean fromInclusive, K to, boolean toInclusive) {
        TreeWindow<K, V> tail = cut(from, fromInclusive, !ascending, "fromKey");
        TreeWindow<K, V> head = cut(to, toInclusive, ascending, "toKey");
        if (Collections.compare(comparator(), from, to) > 0) throw new IllegalArgumentException("fromKey > toKey");
        return ascending ? window(tail.low, head.high, true) : window(head.low, tail.high, false);
    }

    private TreeWindow<K, V> cut(K key, boolean inclusive, boolean up, String name) {
        tree.compare(key, key);
        if (beyond(key, false, inclusive) || beyond(key, true, inclusive)) {
            throw new IllegalArgumentException(name + " out of range");
        }
        Bound<K> bound = new Bound<>(key, inclusive);
        return window(up ? low : bound, up ? bound : high, ascending);
    }

    private TreeWindow<K, V> window(Bound<K> low, Bound<K> high, boolean ascending) {
        return new TreeWindow<>(tree, whole == null ? this : whole, low, high, ascending);
    }

    private final class Cursor implements Iterator<Entry<K, V>> {
        private Tree.Node<K, V> next = extreme(!ascending);
        private Tree.Node<K, V> current;
        private int expected = tree.modCount;

        public boolean hasNext() { return next != null; }

        public Entry<K, V> next() {
            Collections.present(next);
            Collections.checkUnchanged(tree.modCount, expected);
            current = next;
            next = unlessBeyond(next.neighbour(ascending), ascending);
            return current;
        }

        public void remove() {
            Collections.checkChange(tree.modCount, expected, current != null);
            tree.remove(current);
            current = null;
            expected = tree.modCount;
        }
    }
}
