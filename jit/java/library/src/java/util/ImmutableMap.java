package java.util;

/** What Map.of returns. It refuses even to search for null, but its views let a change with no effect pass. */
final class ImmutableMap<K, V> extends ReadOnlyMap<K, V> {
    private static final class Empty {
        static final Map<Object, Object> MAP = new ImmutableMap<>(new LinkedHashMap<>());
    }

    private ImmutableMap(Map<K, V> map) { super(map); }

    static <K, V> Map<K, V> of(Entry<K, V>[] entries) {
        if (entries.length == 0) return (Map<K, V>) Empty.MAP;
        Map<K, V> map = new LinkedHashMap<>();
        for (Entry<K, V> entry : entries) {
            if (map.put(Objects.requireNonNull(entry.getKey()), Objects.requireNonNull(entry.getValue())) != null) {
                throw new IllegalArgumentException("duplicate key: " + entry.getKey());
            }
        }
        return new ImmutableMap<>(map);
    }

    public boolean containsKey(Object key) { return map.containsKey(Objects.requireNonNull(key)); }
    public boolean containsValue(Object value) { return map.containsValue(Objects.requireNonNull(value)); }
    public V get(Object key) { return map.get(Objects.requireNonNull(key)); }
    public V getOrDefault(Object key, V otherwise) { return map.getOrDefault(Objects.requireNonNull(key), otherwise); }
    public boolean accepts$(Object key) { return key != null; }
    public Set<K> keySet() { return new KeySet<>(this); }
    public Collection<V> values() { return new ValueCollection<>(this); }

    public Set<Entry<K, V>> entrySet() {
        if (map.size() == 1) return Set.of(entries().next());
        return new AbstractSet<>() {
            public int size() { return map.size(); }
            public Iterator<Entry<K, V>> iterator() { return entries(); }
            boolean accepts(Object element) { return true; }
        };
    }

    Iterator<Entry<K, V>> entries() {
        Iterator<Entry<K, V>> entries = new ReadOnlyCollection.Cursor<>(map.entrySet().iterator());
        return new MappedIterator<>(entries, entry -> new FixedEntry<>(entry.getKey(), entry.getValue()));
    }
}
