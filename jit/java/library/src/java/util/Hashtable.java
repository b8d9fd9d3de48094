package java.util;

import java.io.Serializable;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Like HashMap, it is laid out so that it iterates in the JDK's order: odd sizes, and the last bucket first. */
public class Hashtable<K, V> extends AbstractMap<K, V> implements Serializable {
    private final float loadFactor;
    private HashMap.Node<K, V>[] table;
    private int size;
    private int modCount;

    public Hashtable() { this(11); }
    public Hashtable(int capacity) { this(capacity, 0.75f); }

    public Hashtable(int capacity, float loadFactor) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal Capacity: " + capacity);
        if (!(loadFactor > 0)) throw new IllegalArgumentException("Illegal Load: " + loadFactor);
        this.loadFactor = loadFactor;
        table = new HashMap.Node[Math.max(capacity, 1)];
    }

    private int bucket(int hash) { return (hash & Integer.MAX_VALUE) % table.length; }

    private HashMap.Node<K, V> find(Object key) {
        int hash = key.hashCode();
        HashMap.Node<K, V> node = table[bucket(hash)];
        while (node != null && !(node.hash == hash && node.key.equals(key))) node = node.next;
        return node;
    }

    private void link(HashMap.Node<K, V> node) {
        node.next = table[bucket(node.hash)];
        table[bucket(node.hash)] = node;
    }

    private void grow() {
        HashMap.Node<K, V>[] old = table;
        table = new HashMap.Node[2 * old.length + 1];
        for (int i = old.length - 1; i >= 0; i--) {
            for (HashMap.Node<K, V> node = old[i], next; node != null; node = next) {
                next = node.next;
                link(node);
            }
        }
    }

    public synchronized int size() { return size; }
    public synchronized boolean containsKey(Object key) { return find(key) != null; }
    public synchronized boolean contains(Object value) { return containsValue(Objects.requireNonNull(value)); }
    public Set<Entry<K, V>> entrySet() { return new EntrySet<>(this, Cursor::new); }
    public Enumeration<K> keys() { return Collections.enumeration(snapshot(keySet())); }
    public Enumeration<V> elements() { return Collections.enumeration(snapshot(values())); }
    private synchronized <T> List<T> snapshot(Collection<T> view) { return new ArrayList<>(view); }

    public synchronized V get(Object key) {
        HashMap.Node<K, V> node = find(key);
        return node == null ? null : node.value;
    }

    public synchronized V put(K key, V value) {
        Objects.requireNonNull(value);
        HashMap.Node<K, V> node = find(key);
        if (node != null) return node.setValue(value);
        if (size >= (int) (table.length * loadFactor)) grow();
        link(new HashMap.Node<>(key.hashCode(), key, value));
        size++;
        modCount++;
        return null;
    }

    public synchronized V remove(Object key) {
        HashMap.Node<K, V> node = find(key);
        if (node == null) return null;
        HashMap.unchain(table, bucket(node.hash), node);
        size--;
        modCount++;
        return node.value;
    }

    /** Unlike the iterators, this starts from the first bucket. */
    public synchronized void forEach(BiConsumer<? super K, ? super V> action) {
        int expected = modCount;
        for (HashMap.Node<K, V> node : table) {
            for (; node != null; node = node.next) {
                action.accept(node.key, node.value);
                Collections.checkUnchanged(modCount, expected);
            }
        }
    }

    public synchronized V putIfAbsent(K key, V value) { return super.putIfAbsent(key, value); }
    public synchronized V replace(K key, V value) { return super.replace(key, value); }
    public synchronized boolean replace(K key, V expected, V value) { return super.replace(key, expected, value); }
    public synchronized boolean remove(Object key, Object expected) { return super.remove(key, expected); }

    public synchronized V computeIfAbsent(K key, Function<? super K, ? extends V> make) {
        return super.computeIfAbsent(key, make);
    }

    public synchronized V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        return super.compute(key, change);
    }

    public synchronized V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        return super.computeIfPresent(key, change);
    }

    private final class Cursor implements Iterator<Entry<K, V>> {
        private int bucket = table.length;
        private HashMap.Node<K, V> next;
        private HashMap.Node<K, V> current;
        private int expected = modCount;

        public boolean hasNext() {
            while (next == null && bucket > 0) next = table[--bucket];
            return next != null;
        }

        public Entry<K, V> next() {
            Collections.checkStep(modCount, expected, hasNext());
            current = next;
            next = next.next;
            return current;
        }

        public void remove() {
            Collections.checkChange(modCount, expected, current != null);
            Hashtable.this.remove(current.key);
            current = null;
            expected = modCount;
        }
    }
}
