package java.util;

import java.io.Serializable;
import unbar.Native;

public class HashSet<E> extends AbstractSet<E> implements Cloneable, Serializable {
    private HashMap<E, Object> map;

    HashSet(HashMap<E, Object> map) { this.map = map; }

    public HashSet() { this(new HashMap<>()); }
    public HashSet(int capacity) { this(new HashMap<>(capacity)); }
    public HashSet(int capacity, float loadFactor) { this(new HashMap<>(capacity, loadFactor)); }

    public HashSet(Collection<? extends E> source) {
        this((int) Math.ceil(Math.max(source.size(), 12) / 0.75));
        addAll(source);
    }

    public int size() { return map.size(); }
    public boolean contains(Object element) { return map.containsKey(element); }
    public boolean add(E element) { return map.putIfAbsent(element, Boolean.TRUE) == null; }
    public boolean remove(Object element) { return map.remove(element) != null; }
    public void clear() { map.clear(); }
    public Iterator<E> iterator() { return map.keySet().iterator(); }

    public Object clone() {
        HashSet<E> twin = (HashSet<E>) Native.copy(this);
        twin.map = (HashMap<E, Object>) map.clone();
        return twin;
    }
}
