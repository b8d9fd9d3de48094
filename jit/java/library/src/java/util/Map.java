package java.util;

import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

public interface Map<K, V> {
    interface Entry<K, V> {
        K getKey();
        V getValue();
        V setValue(V value);

        static <K, V> Entry<K, V> copyOf(Entry<K, V> entry) { return entry(entry.getKey(), entry.getValue()); }
        static <K, V> Comparator<Entry<K, V>> comparingByKey() { return Comparator.comparing(Entry::getKey); }
        static <K, V> Comparator<Entry<K, V>> comparingByValue() { return Comparator.comparing(Entry::getValue); }

        static <K, V> Comparator<Entry<K, V>> comparingByKey(Comparator<K> order) {
            return Comparator.comparing(Entry::getKey, order);
        }

        static <K, V> Comparator<Entry<K, V>> comparingByValue(Comparator<V> order) {
            return Comparator.comparing(Entry::getValue, order);
        }
    }

    int size();
    boolean isEmpty();
    boolean containsKey(Object key);
    boolean containsValue(Object value);
    V get(Object key);
    V put(K key, V value);
    void putAll(Map<? extends K, ? extends V> other);
    V remove(Object key);
    void clear();
    Set<K> keySet();
    Collection<V> values();
    Set<Entry<K, V>> entrySet();

    /**
     * Whether this map can be asked for the key, since `equals` is false where the other map would throw. Not in the
     * JDK. The library's maps override it, since lookups that run under this handler get explicit tests.
     */
    default boolean accepts$(Object key) {
        try {
            if (get(key) == null) containsKey(key);
            return true;
        } catch (ClassCastException | NullPointerException refused) {
            return false;
        }
    }

    default V getOrDefault(Object key, V otherwise) {
        V value = get(key);
        return value != null || containsKey(key) ? value : otherwise;
    }

    default void forEach(BiConsumer<? super K, ? super V> action) {
        Objects.requireNonNull(action);
        for (Entry<K, V> entry : entrySet()) action.accept(entry.getKey(), entry.getValue());
    }

    default void replaceAll(BiFunction<? super K, ? super V, ? extends V> change) {
        Objects.requireNonNull(change);
        for (Entry<K, V> entry : entrySet()) entry.setValue(change.apply(entry.getKey(), entry.getValue()));
    }

    default V putIfAbsent(K key, V value) {
        V old = get(key);
        return old != null ? old : put(key, value);
    }

    default V replace(K key, V value) { return get(key) != null || containsKey(key) ? put(key, value) : null; }

    default boolean replace(K key, V expected, V value) {
        boolean found = maps(key, expected);
        if (found) put(key, value);
        return found;
    }

    default boolean remove(Object key, Object expected) {
        boolean found = maps(key, expected);
        if (found) remove(key);
        return found;
    }

    default V computeIfAbsent(K key, Function<? super K, ? extends V> make) {
        Objects.requireNonNull(make);
        V value = get(key);
        if (value == null && (value = make.apply(key)) != null) put(key, value);
        return value;
    }

    default V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        Objects.requireNonNull(change);
        V old = get(key);
        return old == null ? null : settle(key, change.apply(key, old));
    }

    default V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        Objects.requireNonNull(change);
        V old = get(key);
        V value = change.apply(key, old);
        return value == null && old == null && !containsKey(key) ? null : settle(key, value);
    }

    default V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {
        Objects.requireNonNull(value);
        Objects.requireNonNull(combine);
        V old = get(key);
        return settle(key, old == null ? value : combine.apply(old, value));
    }

    private boolean maps(Object key, Object value) {
        V own = get(key);
        return Objects.equals(own, value) && (own != null || containsKey(key));
    }

    private V settle(K key, V value) {
        if (value == null) remove(key);
        else put(key, value);
        return value;
    }

    static <K, V> Entry<K, V> entry(K key, V value) {
        return new FixedEntry<>(Objects.requireNonNull(key), Objects.requireNonNull(value));
    }

    static <K, V> Map<K, V> ofEntries(Entry<K, V>... entries) { return ImmutableMap.of(entries); }

    static <K, V> Map<K, V> copyOf(Map<K, V> map) {
        return map instanceof ImmutableMap ? map : ofEntries(map.entrySet().toArray(new Entry[0]));
    }

    static <K, V> Map<K, V> of() {
        return ofEntries();
    }

    static <K, V> Map<K, V> of(K k1, V v1) {
        return ofEntries(entry(k1, v1));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2) {
        return ofEntries(entry(k1, v1), entry(k2, v2));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2, K k3, V v3) {
        return ofEntries(entry(k1, v1), entry(k2, v2), entry(k3, v3));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4) {
        return ofEntries(entry(k1, v1), entry(k2, v2), entry(k3, v3), entry(k4, v4));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5) {
        return ofEntries(entry(k1, v1), entry(k2, v2), entry(k3, v3), entry(k4, v4), entry(k5, v5));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5,
            K k6, V v6) {
        return ofEntries(entry(k1, v1), entry(k2, v2), entry(k3, v3), entry(k4, v4), entry(k5, v5),
                entry(k6, v6));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5,
            K k6, V v6, K k7, V v7) {
        return ofEntries(entry(k1, v1), entry(k2, v2), entry(k3, v3), entry(k4, v4), entry(k5, v5),
                entry(k6, v6), entry(k7, v7));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5,
            K k6, V v6, K k7, V v7, K k8, V v8) {
        return ofEntries(entry(k1, v1), entry(k2, v2), entry(k3, v3), entry(k4, v4), entry(k5, v5),
                entry(k6, v6), entry(k7, v7), entry(k8, v8));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5,
            K k6, V v6, K k7, V v7, K k8, V v8, K k9, V v9) {
        return ofEntries(entry(k1, v1), entry(k2, v2), entry(k3, v3), entry(k4, v4), entry(k5, v5),
                entry(k6, v6), entry(k7, v7), entry(k8, v8), entry(k9, v9));
    }

    static <K, V> Map<K, V> of(K k1, V v1, K k2, V v2, K k3, V v3, K k4, V v4, K k5, V v5,
            K k6, V v6, K k7, V v7, K k8, V v8, K k9, V v9, K k10, V v10) {
        return ofEntries(entry(k1, v1), entry(k2, v2), entry(k3, v3), entry(k4, v4), entry(k5, v5),
                entry(k6, v6), entry(k7, v7), entry(k8, v8), entry(k9, v9), entry(k10, v10));
    }
}
