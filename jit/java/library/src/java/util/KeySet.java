package java.util;

/** The keys of a map, as a view. */
class KeySet<K, M extends Map<K, ?>> extends AbstractSet<K> {
    M map;

    KeySet(M map) { this.map = map; }

    public int size() { return map.size(); }
    public boolean isEmpty() { return map.isEmpty(); }
    public boolean contains(Object key) { return map.containsKey(key); }
    public void clear() { map.clear(); }

    public Iterator<K> iterator() {
        return new MappedIterator<>(((Map<K, Object>) map).entrySet().iterator(), Map.Entry::getKey);
    }

    public boolean remove(Object key) {
        int before = map.size();
        map.remove(key);
        return map.size() != before;
    }
}
