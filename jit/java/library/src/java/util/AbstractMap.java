package java.util;

import java.io.Serializable;
import java.util.function.Consumer;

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

    // What the views work through. The library's maps answer without a method that a subclass can override.

    Iterator<Entry<K, V>> entries() { return entrySet().iterator(); }
    Entry<K, V> entryOf(Object key) { return seek(entries(), key); }
    boolean removeKey(Object key) { return AbstractCollection.removeNext(new KeySet<>(this).iterator(), key); }

    void forEachInView(Consumer<Entry<K, V>> action) {
        for (Iterator<Entry<K, V>> entries = entries(); entries.hasNext(); ) action.accept(entries.next());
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
    public V put(K key, V value) { throw new UnsupportedOperationException(); }
    public void clear() { entrySet().clear(); }
    public Set<K> keySet() { return new KeySet<>(this); }
    public Collection<V> values() { return new ValueCollection<>(this); }
    public boolean equals(Object other) { return other == this || other instanceof Map<?, ?> map && agrees(map, true); }
    public String toString() { return text(this); }

    public boolean containsValue(Object value) {
        for (Iterator<Entry<K, V>> entries = entries(); entries.hasNext(); ) {
            if (Objects.equals(value, entries.next().getValue())) return true;
        }
        return false;
    }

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

    /** Whether the other map has the same entries. If `isTolerant`, one that refuses a key does not. */
    final boolean agrees(Map<?, ?> other, boolean isTolerant) {
        if (other.size() != size()) return false;
        for (Entry<K, V> entry : entrySet()) {
            K key = entry.getKey();
            V value = entry.getValue();
            if (isTolerant && !other.accepts$(key)) return false;
            Object theirs = other.get(key);
            boolean isSame = theirs == null ? value == null && other.containsKey(key) : Objects.equals(value, theirs);
            if (!isSame) return false;
        }
        return true;
    }

    public int hashCode() {
        int sum = 0;
        for (Entry<K, V> entry : entrySet()) sum += entry.hashCode();
        return sum;
    }

    final String text(Object self) {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (Entry<K, V> entry : entrySet()) {
            text.add(shown(entry.getKey(), self) + "=" + shown(entry.getValue(), self));
        }
        return text.toString();
    }

    private static Object shown(Object part, Object self) { return part == self ? "(this Map)" : part; }
}
