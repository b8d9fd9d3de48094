package java.util;

import java.util.function.Consumer;
import java.util.function.Function;

/** The table of a Hashtable. It is laid out to iterate in the JDK's order: odd sizes, and the last bucket first. */
final class Buckets<K, V> extends NodeMap<K, V> {
    private static final class Node<K, V> extends HashMap.Node<K, V> {
        Node(int hash, K key, V value) { super(hash, key, value); }

        public V setValue(V value) { return super.setValue(Objects.requireNonNull(value)); }
    }

    /** The lock, and what the views call where a subclass of it could tell. */
    private final Hashtable<K, V> owner;
    private final float loadFactor;
    private HashMap.Node<K, V>[] table;
    private int size;
    private int modCount;

    Buckets(Hashtable<K, V> owner, int buckets, float loadFactor) {
        this.owner = owner;
        this.loadFactor = loadFactor;
        table = new HashMap.Node[buckets];
    }

    Buckets<K, V> copyFor(Hashtable<K, V> owner) {
        Buckets<K, V> twin = new Buckets<>(owner, table.length, loadFactor);
        twin.size = size;
        for (int i = 0; i < table.length; i++) {
            HashMap.Node<K, V> tail = null;
            for (HashMap.Node<K, V> node = table[i]; node != null; node = node.next) {
                Node<K, V> copy = new Node<>(node.hash, node.key, node.value);
                if (tail == null) twin.table[i] = copy;
                else tail.next = copy;
                tail = copy;
            }
        }
        return twin;
    }

    private int bucket(int hash) { return (hash & Integer.MAX_VALUE) % table.length; }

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

    int version() { return modCount; }
    Iterator<Entry<K, V>> entries() { return size == 0 ? Collections.emptyIterator() : new Cursor(); }

    HashMap.Node<K, V> entryOf(Object key) {
        int hash = key.hashCode();
        HashMap.Node<K, V> node = table[bucket(hash)];
        while (node != null && !(node.hash == hash && node.key.equals(key))) node = node.next;
        return node;
    }

    void insert(K key, V value) {
        if (size >= (int) (table.length * loadFactor)) grow();
        link(new Node<>(key.hashCode(), key, value));
        size++;
        modCount++;
    }

    void delete(AbstractEntry<K, V> entry) {
        HashMap.Node<K, V> node = (HashMap.Node<K, V>) entry;
        HashMap.unchain(table, bucket(node.hash), node);
        size--;
        modCount++;
    }

    /** Unlike the iterators, this starts from the first bucket. */
    void forEachEntry(Consumer<Entry<K, V>> action) {
        int expected = modCount;
        for (HashMap.Node<K, V> node : table) {
            for (; node != null; node = node.next) {
                action.accept(node);
                Collections.checkUnchanged(modCount, expected);
            }
        }
    }

    public int size() { return size; }
    public void clear() { owner.clear(); }
    public boolean accepts$(Object key) { return key != null; }
    public boolean containsValue(Object value) { return super.containsValue(Objects.requireNonNull(value)); }

    public V put(K key, V value) {
        HashMap.Node<K, V> node = entryOf(key);
        if (node != null) return node.setValue(value);
        insert(key, value);
        return null;
    }

    public Set<K> keySet() {
        return new KeySet<>(this) {
            public boolean contains(Object key) { return owner.containsKey(key); }
            public boolean remove(Object key) { return owner.remove(key) != null; }
        };
    }

    void wipe() {
        Arrays.fill(table, null);
        size = 0;
        modCount++;
    }

    /** Unlike an iterator, an enumeration goes on after a change. */
    <T> Enumeration<T> enumerate(Function<Entry<K, V>, T> part) {
        Cursor cursor = new Cursor();
        return new Enumeration<>() {
            public boolean hasMoreElements() { return cursor.hasNext(); }
            public T nextElement() { return part.apply(cursor.step()); }
        };
    }

    private final class Cursor implements Iterator<Entry<K, V>> {
        private final HashMap.Node<K, V>[] walked = table;
        private int bucket = size == 0 ? 0 : walked.length;
        private HashMap.Node<K, V> next;
        private HashMap.Node<K, V> current;
        private int expected = modCount;

        public boolean hasNext() {
            while (next == null && bucket > 0) next = walked[--bucket];
            return next != null;
        }

        Entry<K, V> step() {
            if (!hasNext()) throw new NoSuchElementException("Hashtable Enumerator");
            current = next;
            next = next.next;
            return current;
        }

        public Entry<K, V> next() {
            Collections.checkUnchanged(modCount, expected);
            return step();
        }

        public void remove() {
            if (current == null) throw new IllegalStateException("Hashtable Enumerator");
            synchronized (owner) {
                Collections.checkUnchanged(modCount, expected);
                delete(current);
                current = null;
                expected = modCount;
            }
        }
    }
}
