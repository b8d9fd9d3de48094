package java.util;

import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A map that keeps each key in a node. Its conditional changes work on the nodes, so they call no method that a
 * subclass of HashMap or TreeMap can override, and they fail if the caller's function changes the map.
 */
abstract class NodeMap<K, V> extends AbstractMap<K, V> {
    abstract AbstractEntry<K, V> entryOf(Object key);
    /** Adds a key that is absent. */
    abstract void insert(K key, V value);
    abstract void delete(AbstractEntry<K, V> node);
    /** Changes whenever the keys or their order do. */
    abstract int version();

    /** Notes a use, for maps in the order of access. */
    void used(AbstractEntry<K, V> node) {}

    /** As `entryOf`, before a function that may decline to add the key. */
    AbstractEntry<K, V> entryToCompute(K key) { return entryOf(key); }

    final boolean removeKey(Object key) { return take(key) != null; }

    final AbstractEntry<K, V> take(Object key) {
        AbstractEntry<K, V> node = entryOf(key);
        if (node != null) delete(node);
        return node;
    }

    static <V> V valueOf(AbstractEntry<?, V> node) { return node == null ? null : node.value; }

    public boolean containsKey(Object key) { return entryOf(key) != null; }
    public V get(Object key) { return valueOf(entryOf(key)); }
    public V remove(Object key) { return valueOf(take(key)); }
    public Set<Entry<K, V>> entrySet() { return new EntrySet<>(this); }

    void forEachEntry(Consumer<Entry<K, V>> action) {
        int expected = version();
        for (Iterator<Entry<K, V>> entries = entries(); entries.hasNext(); ) action.accept(entries.next());
        Collections.checkUnchanged(version(), expected);
    }

    public void forEach(BiConsumer<? super K, ? super V> action) {
        Objects.requireNonNull(action);
        forEachEntry(entry -> action.accept(entry.getKey(), entry.getValue()));
    }

    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> change) {
        Objects.requireNonNull(change);
        forEachEntry(entry -> entry.setValue(change.apply(entry.getKey(), entry.getValue())));
    }

    private V overwrite(AbstractEntry<K, V> node, V value) {
        V old = node.setValue(value);
        used(node);
        return old;
    }

    public V putIfAbsent(K key, V value) {
        AbstractEntry<K, V> node = entryOf(key);
        if (node != null) return overwrite(node, node.value == null ? value : node.value);
        insert(key, value);
        return null;
    }

    public V replace(K key, V value) {
        AbstractEntry<K, V> node = entryOf(key);
        return node == null ? null : overwrite(node, value);
    }

    public boolean replace(K key, V expected, V value) {
        AbstractEntry<K, V> node = entryOf(key);
        boolean found = node != null && Objects.equals(node.value, expected);
        if (found) overwrite(node, value);
        return found;
    }

    public V computeIfAbsent(K key, Function<? super K, ? extends V> make) {
        Objects.requireNonNull(make);
        AbstractEntry<K, V> node = entryToCompute(key);
        if (valueOf(node) != null) return overwrite(node, node.value);
        int expected = version();
        V value = make.apply(key);
        return settle(value == null ? null : node, key, value, expected);
    }

    public V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        Objects.requireNonNull(change);
        AbstractEntry<K, V> node = entryOf(key);
        int expected = version();
        return valueOf(node) == null ? null : settle(node, key, change.apply(key, node.value), expected);
    }

    public V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        Objects.requireNonNull(change);
        AbstractEntry<K, V> node = entryToCompute(key);
        int expected = version();
        return settle(node, key, change.apply(key, valueOf(node)), expected);
    }

    public V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {
        Objects.requireNonNull(combine);
        Objects.requireNonNull(value);
        AbstractEntry<K, V> node = entryOf(key);
        int expected = version();
        return settle(node, key, valueOf(node) == null ? value : combine.apply(node.value, value), expected);
    }

    /** Makes a computed value the key's, where null removes the key. */
    private V settle(AbstractEntry<K, V> node, K key, V value, int expected) {
        Collections.checkUnchanged(version(), expected);
        if (node == null && value != null) insert(key, value);
        else if (node != null && value == null) delete(node);
        else if (node != null) overwrite(node, value);
        return value;
    }
}
