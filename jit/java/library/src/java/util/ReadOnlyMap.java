package java.util;

/** A view that refuses changes. */
final class ReadOnlyMap<K, V> extends AbstractMap<K, V> {
    private final Map<K, V> map;

    ReadOnlyMap(Map<K, V> map) { this.map = Objects.requireNonNull(map); }

    public int size() { return map.size(); }
    public boolean containsKey(Object key) { return map.containsKey(key); }
    public V get(Object key) { return map.get(key); }
    public V remove(Object key) { throw new UnsupportedOperationException(); }
    public V putIfAbsent(K key, V value) { throw new UnsupportedOperationException(); }

    public Set<Entry<K, V>> entrySet() {
        Iterable<Entry<K, V>> copies = () -> new MappedIterator<>(map.entrySet().iterator(), SimpleImmutableEntry::new);
        return new ReadOnlySet<>(new EntrySet<>(this, copies));
    }
}
