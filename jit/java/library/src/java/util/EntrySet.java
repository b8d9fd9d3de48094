package java.util;

import java.util.function.Consumer;

/** The entries of a map that can count, list and look up its entries by itself. */
class EntrySet<K, V> extends AbstractSet<Map.Entry<K, V>> {
    final AbstractMap<K, V> map;

    EntrySet(AbstractMap<K, V> map) { this.map = map; }

    public int size() { return map.size(); }
    public boolean isEmpty() { return map.isEmpty(); }
    public void clear() { map.clear(); }
    public Iterator<Map.Entry<K, V>> iterator() { return map.entries(); }
    public void forEach(Consumer<? super Map.Entry<K, V>> action) { map.forEachInView(action::accept); }
    public boolean remove(Object entry) { return contains(entry) && map.removeKey(((Map.Entry<?, ?>) entry).getKey()); }
    boolean accepts(Object element) { return element instanceof Map.Entry<?, ?> entry && map.accepts$(entry.getKey()); }

    public boolean contains(Object element) {
        if (!(element instanceof Map.Entry<?, ?> entry)) return false;
        Map.Entry<K, V> own = map.entryOf(entry.getKey());
        return own != null && Objects.equals(own.getValue(), entry.getValue());
    }
}
