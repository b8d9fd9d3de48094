package java.util;

import java.io.Serializable;
import unbar.Native;

/** An array of values by ordinal. Its iterators never fail on a change, and its entries read the array. */
public class EnumMap<K extends Enum<K>, V> extends AbstractMap<K, V> implements Cloneable, Serializable {
    private final Class<K> type;
    private final K[] keys;
    /** Null for an absent key. A null value is stored as `keys`, which no program can hold. */
    private Object[] slots;
    private int size;

    public EnumMap(Class<K> type) {
        this.type = type;
        keys = type.sharedConstants();
        slots = new Object[keys.length];
    }

    public EnumMap(EnumMap<K, ? extends V> source) { this((Map<K, ? extends V>) source); }

    public EnumMap(Map<K, ? extends V> source) {
        this(keyType(source));
        if (source instanceof EnumMap<K, ? extends V> same) copy(same);
        else putAll(source);
    }

    private static <K extends Enum<K>> Class<K> keyType(Map<K, ?> source) {
        if (source instanceof EnumMap<K, ?> same) return same.type;
        if (source.isEmpty()) throw new IllegalArgumentException("Specified map is empty");
        return source.keySet().iterator().next().getDeclaringClass();
    }

    private V unmasked(Object stored) { return stored == keys ? null : (V) stored; }
    private Object stored(Object key) { return EnumSet.isAmong(key, keys) ? slots[((K) key).ordinal()] : null; }

    private V store(int ordinal, Object stored) {
        Object old = slots[ordinal];
        slots[ordinal] = stored;
        size += (stored == null ? 0 : 1) - (old == null ? 0 : 1);
        return unmasked(old);
    }

    private void copy(EnumMap<?, ?> source) {
        for (int i = 0; i < slots.length; i++) if (source.slots[i] != null) store(i, source.slots[i]);
    }

    Iterator<Entry<K, V>> entries() { return new Cursor(); }
    Entry<K, V> entryOf(Object key) { return stored(key) == null ? null : new Slot(((K) key).ordinal()); }

    boolean removeKey(Object key) {
        boolean found = stored(key) != null;
        if (found) store(((K) key).ordinal(), null);
        return found;
    }

    public int size() { return size; }
    public boolean containsKey(Object key) { return stored(key) != null; }
    public boolean accepts$(Object key) { return true; }
    public V get(Object key) { return unmasked(stored(key)); }
    public V put(K key, V value) { return store(EnumSet.ordinalAmong(key, keys, type), value == null ? keys : value); }
    public V remove(Object key) { return stored(key) == null ? null : store(((K) key).ordinal(), null); }
    public Set<Entry<K, V>> entrySet() { return new EntrySet<>(this); }

    public void putAll(Map<? extends K, ? extends V> source) {
        if (source instanceof EnumMap<?, ?> same && same.type == type) copy(same);
        else super.putAll(source);
    }

    public void clear() {
        Arrays.fill(slots, null);
        size = 0;
    }

    public EnumMap<K, V> clone() {
        EnumMap<K, V> twin = (EnumMap<K, V>) Native.copy(this);
        twin.slots = slots.clone();
        return twin;
    }

    /** Unlike the other maps, this one lets the other map's refusal of a key through. */
    public boolean equals(Object other) {
        return other == this || other instanceof Map<?, ?> map && agrees(map, false);
    }

    private final class Slot implements Entry<K, V> {
        private int ordinal;

        Slot(int ordinal) { this.ordinal = ordinal; }

        private int checked() {
            if (ordinal < 0) throw new IllegalStateException("Entry was removed");
            return ordinal;
        }

        private Entry<K, V> copy() { return new FixedEntry<>(getKey(), getValue()); }

        public K getKey() { return keys[checked()]; }
        public V getValue() { return unmasked(slots[checked()]); }
        public V setValue(V value) { return store(checked(), value == null ? keys : value); }
        public boolean equals(Object other) { return ordinal < 0 ? other == this : copy().equals(other); }
        public int hashCode() { return ordinal < 0 ? super.hashCode() : copy().hashCode(); }
        public String toString() { return ordinal < 0 ? super.toString() : copy().toString(); }
    }

    private final class Cursor implements Iterator<Entry<K, V>> {
        private int next;
        private Slot current;

        public boolean hasNext() {
            while (next < slots.length && slots[next] == null) next++;
            return next < slots.length;
        }

        public Entry<K, V> next() {
            if (!hasNext()) throw new NoSuchElementException();
            return current = new Slot(next++);
        }

        public void remove() {
            if (current == null) throw new IllegalStateException();
            store(current.ordinal, null);
            current.ordinal = -1;
            current = null;
        }
    }
}
