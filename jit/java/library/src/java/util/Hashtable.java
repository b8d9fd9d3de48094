package java.util;

import java.io.Serializable;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import unbar.Native;

/** A lock around a table of buckets. Its views take the same lock. */
public class Hashtable<K, V> extends Dictionary<K, V> implements Map<K, V>, Cloneable, Serializable {
    private Buckets<K, V> map;

    public Hashtable() { this(11); }
    public Hashtable(int capacity) { this(capacity, 0.75f); }

    public Hashtable(int capacity, float loadFactor) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal Capacity: " + capacity);
        if (!(loadFactor > 0)) throw new IllegalArgumentException("Illegal Load: " + loadFactor);
        map = new Buckets<>(this, Math.max(capacity, 1), loadFactor);
    }

    public Hashtable(Map<? extends K, ? extends V> source) {
        this(Math.max(2 * source.size(), 11));
        putAll(source);
    }

    private static <V> V valid(V value) { return Objects.requireNonNull(value); }

    public synchronized int size() { return map.size(); }
    public synchronized boolean isEmpty() { return map.isEmpty(); }
    public synchronized boolean containsKey(Object key) { return map.containsKey(key); }
    public synchronized boolean contains(Object value) { return map.containsValue(value); }
    public synchronized V get(Object key) { return map.get(key); }
    public synchronized V put(K key, V value) { return map.put(key, valid(value)); }
    public synchronized V putIfAbsent(K key, V value) { return map.putIfAbsent(key, valid(value)); }
    public synchronized V replace(K key, V value) { return map.replace(key, valid(value)); }
    public synchronized boolean replace(K key, V old, V value) { return map.replace(key, valid(old), valid(value)); }
    public synchronized V remove(Object key) { return map.remove(key); }
    public synchronized boolean remove(Object key, Object expected) { return map.remove(key, valid(expected)); }
    public synchronized void clear() { map.wipe(); }
    public synchronized void forEach(BiConsumer<? super K, ? super V> action) { map.forEach(action); }
    public synchronized Enumeration<K> keys() { return map.enumerate(Entry::getKey); }
    public synchronized Enumeration<V> elements() { return map.enumerate(Entry::getValue); }
    public synchronized boolean equals(Object other) { return other == this || map.equals(other); }
    public synchronized int hashCode() { return map.hashCode(); }
    public synchronized String toString() { return map.text(this); }

    public boolean containsValue(Object value) { return contains(value); }
    public boolean accepts$(Object key) { return key != null; }
    public Set<K> keySet() { return new LockedCollection.OfSet<>(map.keySet(), this); }
    public Collection<V> values() { return new LockedCollection<>(map.values(), this); }
    public Set<Entry<K, V>> entrySet() { return new LockedCollection.OfSet<>(map.entrySet(), this); }

    public synchronized V getOrDefault(Object key, V otherwise) {
        V value = get(key);
        return value == null ? otherwise : value;
    }

    public synchronized void putAll(Map<? extends K, ? extends V> source) {
        for (Entry<? extends K, ? extends V> entry : source.entrySet()) put(entry.getKey(), entry.getValue());
    }

    public synchronized void replaceAll(BiFunction<? super K, ? super V, ? extends V> change) {
        map.replaceAll(change);
    }

    public synchronized V computeIfAbsent(K key, Function<? super K, ? extends V> make) {
        return map.computeIfAbsent(key, make);
    }

    public synchronized V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        return map.computeIfPresent(key, change);
    }

    public synchronized V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        return map.compute(key, change);
    }

    public synchronized V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {
        Objects.requireNonNull(combine);
        // Unlike the other maps, this one takes a null value.
        return map.compute(key, (same, old) -> old == null ? value : combine.apply(old, value));
    }

    public synchronized Object clone() {
        Hashtable<K, V> twin = (Hashtable<K, V>) Native.copy(this);
        twin.map = map.copyFor(twin);
        return twin;
    }
}
