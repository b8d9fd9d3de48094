package java.util;

/** The views of a SequencedMap. Each is reversed by taking the same view of the reversed map. */
final class SequencedViews {
    private SequencedViews() {}

    private static <K, V> SequencedMap<K, V> mirror(Map<K, V> map) { return ((SequencedMap<K, V>) map).reversed(); }

    static class Keys<K> extends KeySet<K, AbstractMap<K, ?>> implements SequencedSet<K> {
        Keys(AbstractMap<K, ?> map) { super(map); }

        public SequencedSet<K> reversed() { return mirror(map).sequencedKeySet(); }
    }

    static final class Values<K, V> extends ValueCollection<K, V> implements SequencedCollection<V> {
        Values(AbstractMap<K, V> map) { super(map); }

        public SequencedCollection<V> reversed() { return mirror(map).sequencedValues(); }
    }

    static class Entries<K, V> extends EntrySet<K, V> implements SequencedSet<Map.Entry<K, V>> {
        Entries(AbstractMap<K, V> map) { super(map); }

        public SequencedSet<Map.Entry<K, V>> reversed() {
            return (SequencedSet<Map.Entry<K, V>>) mirror(map).entrySet();
        }
    }

    /** Entries whose first and last are copies, as those of `firstEntry` and its kin are. */
    static final class CopiedEnds<K, V> extends Entries<K, V> {
        private final SequencedMap<K, V> ends = (SequencedMap<K, V>) map;

        CopiedEnds(AbstractMap<K, V> map) { super(map); }

        public SequencedSet<Map.Entry<K, V>> reversed() { return mirror(map).sequencedEntrySet(); }
        public Map.Entry<K, V> getFirst() { return Collections.present(ends.firstEntry()); }
        public Map.Entry<K, V> getLast() { return Collections.present(ends.lastEntry()); }
        public Map.Entry<K, V> removeFirst() { return Collections.present(ends.pollFirstEntry()); }
        public Map.Entry<K, V> removeLast() { return Collections.present(ends.pollLastEntry()); }
    }
}
