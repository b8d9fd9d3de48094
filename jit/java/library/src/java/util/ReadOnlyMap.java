package java.util;

import java.io.Serializable;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import unbar.Native;

/** What Collections.unmodifiableMap returns. */
class ReadOnlyMap<K, V> extends FixedMap<K, V> {
    final Map<K, V> map;

    ReadOnlyMap(Map<K, V> map) { this.map = Objects.requireNonNull(map); }

    public int size() { return map.size(); }
    public boolean containsKey(Object key) { return map.containsKey(key); }
    public boolean containsValue(Object value) { return map.containsValue(value); }
    public V get(Object key) { return map.get(key); }
    public V getOrDefault(Object key, V otherwise) { return map.getOrDefault(key, otherwise); }
    public void forEach(BiConsumer<? super K, ? super V> action) { map.forEach(action); }
    public boolean accepts$(Object key) { return map.accepts$(key); }
    public boolean equals(Object other) { return other == this || map.equals(other); }
    public int hashCode() { return map.hashCode(); }
    public String toString() { return map.toString(); }
    public Set<K> keySet() { return new ReadOnlySet<>(map.keySet()); }
    public Collection<V> values() { return new Values<>(map, map.values()); }
    public Set<Entry<K, V>> entrySet() { return new Entries<>(map.entrySet()); }

    public V put(K key, V value) { throw refusal(); }
    public void putAll(Map<? extends K, ? extends V> other) { throw refusal(); }
    public V remove(Object key) { throw refusal(); }
    public void clear() { throw refusal(); }

    private static final class Values<V> extends ReadOnlyCollection<V> implements Serializable {
        private final Map<?, V> map;

        Values(Map<?, V> map, Collection<V> values) {
            super(values);
            this.map = map;
        }

        public boolean equals(Object other) { return other instanceof Values<?> values && values.map == map; }
        public int hashCode() { return Native.identityHash(map); }
    }

    /** No way of reading this set hands out an entry that can be changed. */
    private static final class Entries<K, V> extends ReadOnlySet<Entry<K, V>> {
        Entries(Set<Entry<K, V>> entries) { super(entries); }

        public Iterator<Entry<K, V>> iterator() { return new MappedIterator<>(super.iterator(), ReadOnlyEntry::new); }
        public Object[] toArray() { return toArray(new Object[0]); }
        public boolean contains(Object element) { return element instanceof Entry && source.contains(element); }

        public boolean containsAll(Collection<?> elements) {
            for (Object element : elements) if (!contains(element)) return false;
            return true;
        }

        public boolean equals(Object other) {
            return other == this || other instanceof Set<?> set && set.size() == size() && containsAll(set);
        }

        public <T> T[] toArray(T[] array) {
            List<Entry<K, V>> entries = new ArrayList<>();
            for (Entry<K, V> entry : this) entries.add(entry);
            return entries.toArray(array);
        }

        public void forEach(Consumer<? super Entry<K, V>> action) {
            Objects.requireNonNull(action);
            source.forEach(entry -> action.accept(new ReadOnlyEntry<>(entry)));
        }
    }

    private static final class ReadOnlyEntry<K, V> implements Entry<K, V> {
        private final Entry<K, V> entry;

        ReadOnlyEntry(Entry<K, V> entry) { this.entry = entry; }

        public K getKey() { return entry.getKey(); }
        public V getValue() { return entry.getValue(); }
        public V setValue(V value) { throw refusal(); }
        public boolean equals(Object other) { return entry.equals(other); }
        public int hashCode() { return entry.hashCode(); }
        public String toString() { return entry.toString(); }
    }
}
