package java.util;

import java.io.Serializable;
import unbar.Native;

/** Also serves as the keys of a TreeMap, which cannot be added to. */
public class TreeSet<E> extends KeySet<E, NavigableMap<E, Object>> implements NavigableSet<E>, Cloneable, Serializable {
    private final boolean canAdd;

    TreeSet(NavigableMap<E, ?> map, boolean canAdd) {
        super((NavigableMap<E, Object>) map);
        this.canAdd = canAdd;
    }

    public TreeSet() { this(new TreeMap<>(), true); }
    public TreeSet(Comparator<? super E> order) { this(new TreeMap<>(order), true); }

    public TreeSet(Collection<? extends E> source) {
        this();
        addAll(source);
    }

    public TreeSet(SortedSet<E> source) {
        this(source.comparator());
        addAll(source);
    }

    private NavigableSet<E> view(NavigableMap<E, Object> part) { return new TreeSet<>(part, canAdd); }

    public boolean add(E element) { return canAdd ? map.put(element, Boolean.TRUE) == null : super.add(element); }
    public Comparator<? super E> comparator() { return map.comparator(); }
    public E first() { return map.firstKey(); }
    public E last() { return map.lastKey(); }
    public E lower(E element) { return map.lowerKey(element); }
    public E floor(E element) { return map.floorKey(element); }
    public E ceiling(E element) { return map.ceilingKey(element); }
    public E higher(E element) { return map.higherKey(element); }
    public E pollFirst() { return TreeMap.key(map.pollFirstEntry()); }
    public E pollLast() { return TreeMap.key(map.pollLastEntry()); }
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

    public Object clone() {
        TreeSet<E> twin = (TreeSet<E>) Native.copy(this);
        twin.map = new TreeMap<>(map);
        return twin;
    }
}
