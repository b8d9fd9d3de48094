package java.util;

public class EnumMap<K extends Enum<K>, V> extends AbstractMap<K, V> {
    private final TreeMap<K, V> map = new TreeMap<>();
    private final Class<K> type;

    public EnumMap(Class<K> type) { this.type = Objects.requireNonNull(type); }

    public int size() { return map.size(); }
    public boolean containsKey(Object key) { return type.isInstance(key) && map.containsKey(key); }
    public V get(Object key) { return type.isInstance(key) ? map.get(key) : null; }
    public V put(K key, V value) { return map.put(type.cast(key), value); }
    public V remove(Object key) { return type.isInstance(key) ? map.remove(key) : null; }
    public Set<Entry<K, V>> entrySet() { return map.entrySet(); }
}
