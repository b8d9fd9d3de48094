package java.util;

import java.io.Serializable;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import unbar.Native;

/**
 * Chained buckets. Programs print maps, so the spreading of hashes, the moments of growth and the end of the chain that
 * takes a new key are all chosen to give the JDK's order of iteration.
 * Long chains stay chains, where the JDK makes trees.
 */
public class HashMap<K, V> extends NodeMap<K, V> implements Cloneable, Serializable {
    private static final int MAX_BUCKETS = 1 << 30;
    /** A table below this size doubles when one chain gets long, whatever its load. */
    private static final int SMALL_TABLE = 64;
    private static final int LONG_CHAIN = 8;

    static class Node<K, V> extends AbstractEntry<K, V> {
        final int hash;
        Node<K, V> next;

        Node(int hash, K key, V value) {
            super(key, value);
            this.hash = hash;
        }
    }

    private final float loadFactor;
    private Node<K, V>[] table;
    /** The size above which the table grows. Until there is a table, the number of buckets that it will have. */
    private int threshold;
    /** Whether the constructor was given a capacity, below which putAll does not go. */
    private boolean sized;
    private int size;
    int modCount;

    public HashMap() {
        loadFactor = 0.75f;
        threshold = 16;
    }

    public HashMap(int capacity) { this(capacity, 0.75f); }

    public HashMap(int capacity, float loadFactor) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal initial capacity: " + capacity);
        if (!(loadFactor > 0)) throw new IllegalArgumentException("Illegal load factor: " + loadFactor);
        this.loadFactor = loadFactor;
        threshold = bucketsFor(capacity);
        sized = true;
    }

    public HashMap(Map<? extends K, ? extends V> source) {
        this();
        copy(source, false);
    }

    public static <K, V> HashMap<K, V> newHashMap(int count) { return new HashMap<>(capacityFor(count, "mappings")); }

    /** The capacity that holds this many keys without growing. */
    static int capacityFor(int count, String noun) {
        if (count < 0) throw new IllegalArgumentException("Negative number of " + noun + ": " + count);
        return (int) Math.ceil(count / 0.75);
    }

    private static int bucketsFor(int capacity) {
        int buckets = 1;
        while (buckets < capacity && buckets < MAX_BUCKETS) buckets *= 2;
        return buckets;
    }

    private static int hash(Object key) {
        int code = Objects.hashCode(key);
        return code ^ code >>> 16;
    }

    // What LinkedHashMap adds its order with.

    Node<K, V> newNode(int hash, K key, V value) { return new Node<>(hash, key, value); }
    void added() {}
    void removed(Node<K, V> node) {}

    /** The node that follows in iteration, or the first one for null. */
    Node<K, V> after(Node<K, V> node) {
        if (node != null && node.next != null) return node.next;
        if (size == 0) return null;
        for (int i = node == null ? 0 : (node.hash & table.length - 1) + 1; i < table.length; i++) {
            if (table[i] != null) return table[i];
        }
        return null;
    }

    final Node<K, V> entryOf(Object key) { return find(hash(key), key); }
    final void insert(K key, V value) { store(key, value, false, true); }
    final void delete(AbstractEntry<K, V> node) { unlink((Node<K, V>) node); }
    final int version() { return modCount; }
    final Iterator<Entry<K, V>> entries() { return new Cursor(); }
    final void forEachInView(Consumer<Entry<K, V>> action) { forEachEntry(action); }

    private Node<K, V> find(int hash, Object key) {
        if (table == null) return null;
        Node<K, V> node = table[hash & table.length - 1];
        while (node != null && !(node.hash == hash && Objects.equals(key, node.key))) node = node.next;
        return node;
    }

    private void grow() {
        Node<K, V>[] old = table;
        int buckets = old == null ? threshold : 2 * old.length;
        Node<K, V>[] larger = new Node[buckets];
        threshold = old != null && buckets > 16 ? 2 * threshold : (int) (buckets * loadFactor);
        if (buckets == MAX_BUCKETS) threshold = Integer.MAX_VALUE;
        table = larger;
        if (old == null) return;
        for (int i = 0; i < old.length; i++) {
            // Each chain splits in two, and both halves keep their order.
            Node<K, V> lowTail = null;
            Node<K, V> highTail = null;
            for (Node<K, V> node = old[i]; node != null; node = node.next) {
                boolean high = (node.hash & old.length) != 0;
                Node<K, V> tail = high ? highTail : lowTail;
                if (tail == null) larger[node.hash & buckets - 1] = node;
                else if (tail.next != node) tail.next = node;
                if (high) highTail = node;
                else lowTail = node;
            }
            if (lowTail != null && lowTail.next != null) lowTail.next = null;
            if (highTail != null && highTail.next != null) highTail.next = null;
        }
    }

    final V store(K key, V value, boolean keepOld, boolean mayEvict) {
        int hash = hash(key);
        if (table == null) grow();
        int bucket = hash & table.length - 1;
        Node<K, V> tail = null;
        int length = 0;
        for (Node<K, V> node = table[bucket]; node != null; tail = node, node = node.next, length++) {
            if (node.hash != hash || !Objects.equals(key, node.key)) continue;
            V old = node.value;
            if (!keepOld || old == null) node.value = value;
            used(node);
            return old;
        }
        Node<K, V> node = newNode(hash, key, value);
        if (tail == null) table[bucket] = node;
        else tail.next = node;
        if (length >= LONG_CHAIN && table.length < SMALL_TABLE) grow();
        modCount++;
        if (++size > threshold) grow();
        if (mayEvict) added();
        return null;
    }

    static <K, V> void unchain(Node<K, V>[] table, int bucket, Node<K, V> node) {
        Node<K, V> before = null;
        for (Node<K, V> other = table[bucket]; other != node; other = other.next) before = other;
        if (before == null) table[bucket] = node.next;
        else before.next = node.next;
    }

    final void unlink(Node<K, V> node) {
        unchain(table, node.hash & table.length - 1, node);
        size--;
        modCount++;
        removed(node);
    }

    private void copy(Map<? extends K, ? extends V> source, boolean mayEvict) {
        int count = source.size();
        if (count == 0) return;
        int needed = bucketsFor((int) Math.ceil(count / (double) loadFactor));
        if (table == null) threshold = sized ? Math.max(threshold, needed) : needed;
        else while (count > threshold) grow();
        for (Entry<? extends K, ? extends V> entry : source.entrySet()) {
            store(entry.getKey(), entry.getValue(), false, mayEvict);
        }
    }

    public int size() { return size; }
    public boolean isEmpty() { return size == 0; }
    public boolean containsKey(Object key) { return find(hash(key), key) != null; }
    public V get(Object key) { return valueOr(key, null); }
    public V getOrDefault(Object key, V otherwise) { return valueOr(key, otherwise); }
    public V put(K key, V value) { return store(key, value, false, true); }
    public V putIfAbsent(K key, V value) { return store(key, value, true, true); }
    public void putAll(Map<? extends K, ? extends V> source) { copy(source, true); }
    public boolean accepts$(Object key) { return true; }

    private V valueOr(Object key, V otherwise) {
        Node<K, V> node = find(hash(key), key);
        if (node == null) return otherwise;
        used(node);
        return node.value;
    }

    public V remove(Object key) {
        Node<K, V> node = find(hash(key), key);
        if (node == null) return null;
        unlink(node);
        return node.value;
    }

    public boolean remove(Object key, Object expected) {
        Node<K, V> node = entryOf(key);
        boolean found = node != null && Objects.equals(expected, node.value);
        if (found) unlink(node);
        return found;
    }

    public void clear() {
        if (size > 0) for (int i = 0; i < table.length; i++) table[i] = null;
        size = 0;
        modCount++;
    }

    public void forEach(BiConsumer<? super K, ? super V> action) {
        Objects.requireNonNull(action);
        int expected = modCount;
        for (Node<K, V> node = after(null); node != null; node = after(node)) {
            action.accept(node.key, node.value);
            Collections.checkUnchanged(modCount, expected);
        }
    }

    // Unlike put, these three grow the table beforehand, and add at the head of the chain.

    public V computeIfAbsent(K key, Function<? super K, ? extends V> make) {
        Objects.requireNonNull(make);
        int hash = hash(key);
        Node<K, V> node = prepare(hash, key);
        if (node != null && node.value != null) {
            used(node);
            return node.value;
        }
        int expected = modCount;
        V value = make.apply(key);
        Collections.checkUnchanged(modCount, expected);
        return value == null ? null : settle(node, hash, key, value);
    }

    public V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        Objects.requireNonNull(change);
        int hash = hash(key);
        Node<K, V> node = prepare(hash, key);
        int expected = modCount;
        V value = change.apply(key, node == null ? null : node.value);
        Collections.checkUnchanged(modCount, expected);
        return settle(node, hash, key, value);
    }

    public V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {
        Objects.requireNonNull(value);
        Objects.requireNonNull(combine);
        int hash = hash(key);
        Node<K, V> node = prepare(hash, key);
        int expected = modCount;
        if (node != null && node.value != null) value = combine.apply(node.value, value);
        Collections.checkUnchanged(modCount, expected);
        return settle(node, hash, key, value);
    }

    private Node<K, V> prepare(int hash, K key) {
        if (table == null || size > threshold) grow();
        return find(hash, key);
    }

    private V settle(Node<K, V> node, int hash, K key, V value) {
        if (value == null) {
            if (node != null) unlink(node);
        } else if (node != null) {
            node.value = value;
            used(node);
        } else {
            prepend(newNode(hash, key, value));
        }
        return value;
    }

    private void prepend(Node<K, V> node) {
        int bucket = node.hash & table.length - 1;
        node.next = table[bucket];
        table[bucket] = node;
        int length = 0;
        for (; node != null; node = node.next) length++;
        if (length >= LONG_CHAIN && table.length < SMALL_TABLE) grow();
        size++;
        modCount++;
        added();
    }

    /** Forgets every node without touching one, for a clone that still shares them. */
    void detach() {
        table = null;
        threshold = 16;
        sized = false;
        size = 0;
    }

    public Object clone() {
        HashMap<K, V> twin = (HashMap<K, V>) Native.copy(this);
        twin.detach();
        twin.copy(this, false);
        return twin;
    }

    class Cursor implements Iterator<Entry<K, V>> {
        private Node<K, V> next = following(null);
        private Node<K, V> current;
        private int expected = modCount;

        Node<K, V> following(Node<K, V> node) { return after(node); }

        public boolean hasNext() { return next != null; }

        public Entry<K, V> next() {
            Collections.checkStep(modCount, expected, next != null);
            current = next;
            next = following(next);
            return current;
        }

        public void remove() {
            Collections.checkChange(modCount, expected, current != null);
            unlink(current);
            current = null;
            expected = modCount;
        }
    }
}
