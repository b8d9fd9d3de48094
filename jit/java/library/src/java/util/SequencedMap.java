package java.util;

public interface SequencedMap<K, V> extends Map<K, V> {
    SequencedMap<K, V> reversed();
    SequencedSet<K> sequencedKeySet();
    SequencedCollection<V> sequencedValues();
    SequencedSet<Entry<K, V>> sequencedEntrySet();

    default Entry<K, V> firstEntry() { return first(false); }
    default Entry<K, V> lastEntry() { return reversed().first(false); }
    default Entry<K, V> pollFirstEntry() { return first(true); }
    default Entry<K, V> pollLastEntry() { return reversed().first(true); }
    default V putFirst(K key, V value) { throw new UnsupportedOperationException(); }
    default V putLast(K key, V value) { throw new UnsupportedOperationException(); }

    private Entry<K, V> first(boolean removes) {
        Iterator<Entry<K, V>> entries = entrySet().iterator();
        if (!entries.hasNext()) return null;
        Entry<K, V> entry = entries.next();
        Entry<K, V> copy = new FixedEntry<>(entry.getKey(), entry.getValue());
        if (removes) entries.remove();
        return copy;
    }
}
