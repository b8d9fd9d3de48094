package java.util;

/** The entries of a map that can count and look up its keys by itself. */
final class EntrySet<K, V> extends AbstractSet<Map.Entry<K, V>> {
    private final Map<K, V> map;
    private final Iterable<Map.Entry<K, V>> entries;

    EntrySet(Map<K, V> map, Iterable<Map.Entry<K, V>> entries) {
        this.map = map;
        this.entries = entries;
    }

    public int size() { return map.size(); }
    public boolean isEmpty() { return map.isEmpty(); }
    public Iterator<Map.Entry<K, V>> iterator() { return entries.iterator(); }

    public boolean contains(Object element) {
        return element instanceof Map.Entry<?, ?> entry && AbstractMap.holds(map, entry);
    }
}
