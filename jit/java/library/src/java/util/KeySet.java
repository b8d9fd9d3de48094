package java.util;

import java.util.function.Consumer;

/** The keys of a map, as a view. */
class KeySet<K, M extends AbstractMap<K, ?>> extends AbstractSet<K> {
    M map;

    KeySet(M map) { this.map = map; }

    public int size() { return map.size(); }
    public boolean isEmpty() { return map.isEmpty(); }
    public boolean contains(Object key) { return map.containsKey(key); }
    public boolean remove(Object key) { return map.removeKey(key); }
    public void clear() { map.clear(); }
    public Iterator<K> iterator() { return new MappedIterator<>(map.entries(), entry -> entry.getKey()); }
    boolean accepts(Object key) { return map.accepts$(key); }

    public void forEach(Consumer<? super K> action) {
        Objects.requireNonNull(action);
        map.forEachInView(entry -> action.accept(entry.getKey()));
    }
}
