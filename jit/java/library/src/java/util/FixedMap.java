package java.util;

import java.io.Serializable;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A map that refuses the conditional changes, even where they would have no effect. */
abstract class FixedMap<K, V> extends AbstractMap<K, V> implements Serializable {
    static RuntimeException refusal() { return new UnsupportedOperationException(); }

    public V putIfAbsent(K key, V value) { throw refusal(); }
    public boolean remove(Object key, Object expected) { throw refusal(); }
    public V replace(K key, V value) { throw refusal(); }
    public boolean replace(K key, V expected, V value) { throw refusal(); }
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> change) { throw refusal(); }
    public V computeIfAbsent(K key, Function<? super K, ? extends V> make) { throw refusal(); }
    public V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) { throw refusal(); }
    public V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) { throw refusal(); }
    public V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) { throw refusal(); }
}
