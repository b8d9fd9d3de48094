package java.util;

import java.io.Serializable;
import unbar.Native;

public class HashSet<E> extends AbstractSet<E> implements Cloneable, Serializable {
    HashMap<E, Object> map;

    HashSet(HashMap<E, Object> map) { this.map = map; }

    public HashSet() { this(new HashMap<>()); }
    public HashSet(int capacity) { this(new HashMap<>(capacity)); }
    public HashSet(int capacity, float loadFactor) { this(new HashMap<>(capacity, loadFactor)); }

    public HashSet(Collection<? extends E> source) {
        this(HashMap.capacityFor(Math.max(source.size(), 12), "elements"));
        addAll(source);
    }

    public static <E> HashSet<E> newHashSet(int count) { return new HashSet<>(HashMap.capacityFor(count, "elements")); }

    final boolean accepts(Object element) { return true; }

    public int size() { return map.size(); }
    public boolean contains(Object element) { return map.containsKey(element); }
    public boolean add(E element) { return map.putIfAbsent(element, Boolean.TRUE) == null; }
    public boolean remove(Object element) { return map.remove(element) != null; }
    public void clear() { map.clear(); }
    public Iterator<E> iterator() { return new MappedIterator<>(map.entries(), Map.Entry::getKey); }

    public Object clone() {
        HashSet<E> twin = (HashSet<E>) Native.copy(this);
        twin.map = (HashMap<E, Object>) map.clone();
        return twin;
    }
}
