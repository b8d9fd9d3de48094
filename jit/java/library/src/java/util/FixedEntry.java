package java.util;

/** An entry of no map. Unlike SimpleImmutableEntry, it is not Serializable. */
final class FixedEntry<K, V> extends AbstractEntry<K, V> {
    FixedEntry(K key, V value) { super(key, value); }

    public V setValue(V value) { throw new UnsupportedOperationException("not supported"); }
}
