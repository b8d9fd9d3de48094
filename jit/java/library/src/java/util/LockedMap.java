package java.util;

import java.io.Serializable;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

/** What Collections.synchronizedMap returns. Its views take its lock too. */
final class LockedMap<K, V> implements Map<K, V>, Serializable {
    private final Map<K, V> map;
    private Collection<V> values;

    LockedMap(Map<K, V> map) { this.map = Objects.requireNonNull(map); }

    public synchronized int size() { return map.size(); }
    public synchronized boolean isEmpty() { return map.isEmpty(); }
    public synchronized boolean containsKey(Object key) { return map.containsKey(key); }
    public synchronized boolean containsValue(Object value) { return map.containsValue(value); }
    public synchronized boolean accepts$(Object key) { return map.accepts$(key); }
    public synchronized V get(Object key) { return map.get(key); }
    public synchronized V getOrDefault(Object key, V otherwise) { return map.getOrDefault(key, otherwise); }
    public synchronized V put(K key, V value) { return map.put(key, value); }
    public synchronized V putIfAbsent(K key, V value) { return map.putIfAbsent(key, value); }
    public synchronized void putAll(Map<? extends K, ? extends V> other) { map.putAll(other); }
    public synchronized V replace(K key, V value) { return map.replace(key, value); }
    public synchronized boolean replace(K key, V expected, V value) { return map.replace(key, expected, value); }
    public synchronized V remove(Object key) { return map.remove(key); }
    public synchronized boolean remove(Object key, Object expected) { return map.remove(key, expected); }
    public synchronized void clear() { map.clear(); }
    public synchronized void forEach(BiConsumer<? super K, ? super V> action) { map.forEach(action); }
    public synchronized int hashCode() { return map.hashCode(); }
    public synchronized String toString() { return map.toString(); }
    public synchronized boolean equals(Object other) { return other == this || map.equals(other); }
    public synchronized Set<K> keySet() { return new LockedCollection.OfSet<>(map.keySet(), this); }
    public synchronized Set<Entry<K, V>> entrySet() { return new LockedCollection.OfSet<>(map.entrySet(), this); }

    public synchronized Collection<V> values() {
        if (values == null) values = new LockedCollection.Plain<>(map.values(), this);
        return values;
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
        return map.merge(key, value, combine);
    }
}
