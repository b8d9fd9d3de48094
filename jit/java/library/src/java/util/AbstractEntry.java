package java.util;

/** A key and its value, with the text, equality and hash that Map.Entry specifies. */
abstract class AbstractEntry<K, V> implements Map.Entry<K, V> {
    final K key;
    V value;

    AbstractEntry(K key, V value) {
        this.key = key;
        this.value = value;
    }

    public K getKey() { return key; }
    public V getValue() { return value; }
    public int hashCode() { return Objects.hashCode(key) ^ Objects.hashCode(value); }
    public String toString() { return key + "=" + value; }

    public V setValue(V replacement) {
        V old = value;
        value = replacement;
        return old;
    }

    public boolean equals(Object other) {
        return other instanceof Map.Entry<?, ?> entry
                && Objects.equals(key, entry.getKey()) && Objects.equals(value, entry.getValue());
    }
}
