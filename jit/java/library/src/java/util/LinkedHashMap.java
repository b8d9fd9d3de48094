package java.util;

public class LinkedHashMap<K, V> extends HashMap<K, V> {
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
        if (removeEldestEntry(oldest)) unlink(oldest);
    }

    void used(Node<K, V> node) {
        if (!accessOrder || node == newest) return;
        removed(node);
        append((Linked<K, V>) node);
        modCount++;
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
}
