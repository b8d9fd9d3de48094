package java.util;

import java.io.Serializable;

public abstract class AbstractMap<K, V> implements Map<K, V> {
    public static class SimpleEntry<K, V> extends AbstractEntry<K, V> implements Serializable {
        public SimpleEntry(K key, V value) { super(key, value); }
        public SimpleEntry(Entry<? extends K, ? extends V> entry) { super(entry.getKey(), entry.getValue()); }
    }

    public static class SimpleImmutableEntry<K, V> extends AbstractEntry<K, V> implements Serializable {
        public SimpleImmutableEntry(K key, V value) { super(key, value); }
        public SimpleImmutableEntry(Entry<? extends K, ? extends V> entry) { super(entry.getKey(), entry.getValue()); }

        public V setValue(V value) { throw new UnsupportedOperationException(); }
    }

    protected AbstractMap() {}

    static boolean holds(Map<?, ?> map, Entry<?, ?> entry) {
        return map.containsKey(entry.getKey()) && Objects.equals(entry.getValue(), map.get(entry.getKey()));
    }

    private Entry<K, V> seek(Iterator<Entry<K, V>> entries, Object key) {
        while (entries.hasNext()) {
            Entry<K, V> entry = entries.next();
            if (Objects.equals(key, entry.getKey())) return entry;
        }
        return null;
    }

    public int size() { return entrySet().size(); }
    public boolean isEmpty() { return size() == 0; }
    public boolean containsKey(Object key) { return seek(entrySet().iterator(), key) != null; }
    public boolean containsValue(Object value) { return values().contains(value); }
    public V put(K key, V value) { throw new UnsupportedOperationException(); }
    public void clear() { entrySet().clear(); }
    public int hashCode() { return entrySet().hashCode(); }
    public Set<K> keySet() { return new KeySet<>(this); }

    public V get(Object key) {
        Entry<K, V> entry = seek(entrySet().iterator(), key);
        return entry == null ? null : entry.getValue();
    }

    public V remove(Object key) {
        Iterator<Entry<K, V>> entries = entrySet().iterator();
        Entry<K, V> entry = seek(entries, key);
        if (entry == null) return null;
        V old = entry.getValue();
        entries.remove();
        return old;
    }

    public void putAll(Map<? extends K, ? extends V> other) {
        for (Entry<? extends K, ? extends V> entry : other.entrySet()) put(entry.getKey(), entry.getValue());
    }

    public Collection<V> values() {
        return new AbstractCollection<>() {
            public int size() { return AbstractMap.this.size(); }
            public Iterator<V> iterator() { return new MappedIterator<>(entrySet().iterator(), Entry::getValue); }
        };
    }

    public boolean equals(Object other) {
        if (other == this) return true;
        if (!(other instanceof Map<?, ?> map) || map.size() != size()) return false;
        for (Entry<K, V> entry : entrySet()) if (!holds(map, entry)) return false;
        return true;
    }

    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (Entry<K, V> entry : entrySet()) text.add(shown(entry.getKey()) + "=" + shown(entry.getValue()));
        return text.toString();
    }

    private Object shown(Object part) { return part == this ? "(this Map)" : part; }
}
