package java.util;

import java.util.function.Consumer;
import unbar.Native;

/** The values of a map, as a view. The JDK has one such object for each map, so two of these for one map are equal. */
class ValueCollection<K, V> extends AbstractCollection<V> {
    final AbstractMap<K, V> map;

    ValueCollection(AbstractMap<K, V> map) { this.map = map; }

    public int size() { return map.size(); }
    public boolean isEmpty() { return map.isEmpty(); }
    public boolean contains(Object value) { return map.containsValue(value); }
    public void clear() { map.clear(); }
    public Iterator<V> iterator() { return new MappedIterator<>(map.entries(), Map.Entry::getValue); }
    public boolean equals(Object other) { return other instanceof ValueCollection<?, ?> values && values.map == map; }
    public int hashCode() { return Native.identityHash(map); }

    public void forEach(Consumer<? super V> action) {
        Objects.requireNonNull(action);
        map.forEachInView(entry -> action.accept(entry.getValue()));
    }
}
