package java.util;

/** The keys of a window on a tree. */
class TreeKeys<E> extends KeySet<E, TreeWindow<E, Object>> implements NavigableSet<E> {
    TreeKeys(TreeWindow<E, ?> map) { super((TreeWindow<E, Object>) map); }

    NavigableSet<E> view(NavigableMap<E, Object> part) { return part.navigableKeySet(); }

    public boolean remove(Object key) {
        int before = map.tree.size;
        map.remove(key);
        return map.tree.size != before;
    }

    public Comparator<? super E> comparator() { return map.comparator(); }
    public E first() { return map.firstKey(); }
    public E last() { return map.lastKey(); }
    public E lower(E element) { return map.lowerKey(element); }
    public E floor(E element) { return map.floorKey(element); }
    public E ceiling(E element) { return map.ceilingKey(element); }
    public E higher(E element) { return map.higherKey(element); }
    public E pollFirst() { return TreeWindow.key(map.pollFirstEntry()); }
    public E pollLast() { return TreeWindow.key(map.pollLastEntry()); }
    public NavigableSet<E> descendingSet() { return view(map.descendingMap()); }
    public Iterator<E> descendingIterator() { return descendingSet().iterator(); }
    public NavigableSet<E> headSet(E to, boolean inclusive) { return view(map.headMap(to, inclusive)); }
    public NavigableSet<E> tailSet(E from, boolean inclusive) { return view(map.tailMap(from, inclusive)); }
    public SortedSet<E> headSet(E to) { return headSet(to, false); }
    public SortedSet<E> tailSet(E from) { return tailSet(from, true); }
    public SortedSet<E> subSet(E from, E to) { return subSet(from, true, to, false); }

    public NavigableSet<E> subSet(E from, boolean fromInclusive, E to, boolean toInclusive) {
        return view(map.subMap(from, fromInclusive, to, toInclusive));
    }
}
