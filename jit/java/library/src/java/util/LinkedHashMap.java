package java.util;

import java.util.function.Consumer;

public class LinkedHashMap<K, V> extends HashMap<K, V> implements SequencedMap<K, V> {
    private static final class Linked<K, V> extends Node<K, V> {
        Linked<K, V> older;
        Linked<K, V> newer;

        Linked(int hash, K key, V value) { super(hash, key, value); }
    }

    private Linked<K, V> oldest;
    private Linked<K, V> newest;
    private boolean accessOrder;

    public LinkedHashMap() {}
    public LinkedHashMap(int capacity) { super(capacity); }
    public LinkedHashMap(int capacity, float loadFactor) { super(capacity, loadFactor); }
    public LinkedHashMap(Map<? extends K, ? extends V> source) { super(source); }

    public LinkedHashMap(int capacity, float loadFactor, boolean accessOrder) {
        super(capacity, loadFactor);
        this.accessOrder = accessOrder;
    }

    public static <K, V> LinkedHashMap<K, V> newLinkedHashMap(int count) {
        return new LinkedHashMap<>(capacityFor(count, "mappings"));
    }

    protected boolean removeEldestEntry(Entry<K, V> eldest) { return false; }

    private Linked<K, V> append(Linked<K, V> node) {
        node.older = newest;
        if (newest == null) oldest = node;
        else newest.newer = node;
        return newest = node;
    }

    Node<K, V> newNode(int hash, K key, V value) { return append(new Linked<>(hash, key, value)); }
    Node<K, V> after(Node<K, V> node) { return node == null ? oldest : ((Linked<K, V>) node).newer; }

    void added() {
        // The override may itself remove the entry.
        Linked<K, V> eldest = oldest;
        if (removeEldestEntry(eldest)) removeKey(eldest.key);
    }

    void used(AbstractEntry<K, V> node) {
        if (accessOrder) move((Linked<K, V>) node, true);
    }

    private void move(Linked<K, V> node, boolean toEnd) {
        if (node == (toEnd ? newest : oldest)) return;
        removed(node);
        if (toEnd) {
            append(node);
        } else {
            node.newer = oldest;
            oldest = oldest.older = node;
        }
        modCount++;
    }

    private V putAtEnd(K key, V value, boolean last) {
        Node<K, V> node = entryOf(key);
        V old = node == null ? store(key, value, false, false) : node.setValue(value);
        move(node == null ? newest : (Linked<K, V>) node, last);
        if (node == null) added();
        return old;
    }

    void removed(Node<K, V> removed) {
        Linked<K, V> node = (Linked<K, V>) removed;
        if (node.older == null) oldest = node.newer;
        else node.older.newer = node.newer;
        if (node.newer == null) newest = node.older;
        else node.newer.older = node.older;
        node.older = node.newer = null;
    }

    void detach() {
        super.detach();
        oldest = newest = null;
    }

    public void clear() {
        super.clear();
        oldest = newest = null;
    }

    public V putFirst(K key, V value) { return putAtEnd(key, value, false); }
    public V putLast(K key, V value) { return putAtEnd(key, value, true); }
    public SequencedMap<K, V> reversed() { return new Reversed(); }
    public Set<K> keySet() { return sequencedKeySet(); }
    public Collection<V> values() { return sequencedValues(); }
    public Set<Entry<K, V>> entrySet() { return sequencedEntrySet(); }
    public SequencedSet<K> sequencedKeySet() { return new SequencedViews.Keys<>(this); }
    public SequencedCollection<V> sequencedValues() { return new SequencedViews.Values<>(this); }
    public SequencedSet<Entry<K, V>> sequencedEntrySet() { return new SequencedViews.Entries<>(this); }

    private final class Reversed extends NodeMap<K, V> implements SequencedMap<K, V> {
        private final LinkedHashMap<K, V> map = LinkedHashMap.this;

        AbstractEntry<K, V> entryOf(Object key) { return map.entryOf(key); }
        void insert(K key, V value) { map.insert(key, value); }
        void delete(AbstractEntry<K, V> node) { map.delete(node); }
        void used(AbstractEntry<K, V> node) { map.used(node); }
        int version() { return modCount; }
        void forEachInView(Consumer<Entry<K, V>> action) { forEachEntry(action); }

        Iterator<Entry<K, V>> entries() {
            return new Cursor() {
                Node<K, V> following(Node<K, V> node) { return node == null ? newest : ((Linked<K, V>) node).older; }
            };
        }

        public int size() { return map.size(); }
        public V get(Object key) { return map.get(key); }
        public V put(K key, V value) { return map.put(key, value); }
        public V putFirst(K key, V value) { return map.putLast(key, value); }
        public V putLast(K key, V value) { return map.putFirst(key, value); }
        public boolean remove(Object key, Object expected) { return map.remove(key, expected); }
        public void clear() { map.clear(); }
        public boolean accepts$(Object key) { return true; }
        public SequencedMap<K, V> reversed() { return map; }
        public Set<K> keySet() { return sequencedKeySet(); }
        public Collection<V> values() { return sequencedValues(); }
        public Set<Entry<K, V>> entrySet() { return new SequencedViews.Entries<>(this); }
        public SequencedSet<K> sequencedKeySet() { return new SequencedViews.Keys<>(this); }
        public SequencedCollection<V> sequencedValues() { return new SequencedViews.Values<>(this); }
        public SequencedSet<Entry<K, V>> sequencedEntrySet() { return new SequencedViews.CopiedEnds<>(this); }
    }
}
