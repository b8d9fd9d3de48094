package java.util;

import unbar.Native;

/** The window on the whole of a tree. */
public class TreeMap<K, V> extends TreeWindow<K, V> implements Cloneable {
    public TreeMap() { super(null); }
    public TreeMap(Comparator<? super K> order) { super(order); }

    public TreeMap(Map<? extends K, ? extends V> source) {
        this();
        putAll(source);
    }

    public TreeMap(SortedMap<K, ? extends V> source) {
        this(source.comparator());
        copy(source);
    }

    private void copy(Map<? extends K, ? extends V> source) {
        for (Entry<? extends K, ? extends V> entry : source.entrySet()) tree.put(entry.getKey(), entry.getValue());
    }

    Tree.Node<K, V> entryOf(Object key) { return tree.find((K) key); }
    Tree.Node<K, V> entryToCompute(K key) { return tree.size == 0 ? null : tree.find(key); }

    public int size() { return tree.size; }
    public V put(K key, V value) { return tree.put(key, value); }
    public V get(Object key) { return valueOf(entryOf(key)); }
    public V remove(Object key) { return valueOf(take(key)); }
    public void clear() { tree.clear(); }

    public void putAll(Map<? extends K, ? extends V> source) {
        boolean isCopy = tree.size == 0 && source instanceof SortedMap<?, ?> sorted
                && Objects.equals(sorted.comparator(), tree.order);
        if (isCopy) copy(source);
        else super.putAll(source);
    }

    public Object clone() {
        TreeMap<K, V> twin = (TreeMap<K, V>) Native.copy(this);
        twin.tree = new Tree<>(tree.order);
        twin.copy(this);
        return twin;
    }
}
