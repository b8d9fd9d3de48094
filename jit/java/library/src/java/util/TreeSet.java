package java.util;

import java.io.Serializable;
import unbar.Native;

/** The keys of a window on a tree, to which keys can be added. */
public class TreeSet<E> extends TreeKeys<E> implements Cloneable, Serializable {
    private TreeSet(TreeWindow<E, Object> map) { super(map); }

    public TreeSet() { this(new TreeMap<>()); }
    public TreeSet(Comparator<? super E> order) { this(new TreeMap<>(order)); }

    public TreeSet(Collection<? extends E> source) {
        this();
        addAll(source);
    }

    public TreeSet(SortedSet<E> source) {
        this(source.comparator());
        addAll(source);
    }

    NavigableSet<E> view(NavigableMap<E, Object> part) { return new TreeSet<>((TreeWindow<E, Object>) part); }

    public boolean add(E element) { return map.put(element, Boolean.TRUE) == null; }

    public boolean addAll(Collection<? extends E> source) {
        boolean isCopy = map.tree.size == 0 && source instanceof SortedSet<?> sorted
                && Objects.equals(sorted.comparator(), map.comparator());
        if (!isCopy) return super.addAll(source);
        for (E element : source) map.put(element, Boolean.TRUE);
        return map.tree.size > 0;
    }

    public Object clone() {
        TreeSet<E> twin = (TreeSet<E>) Native.copy(this);
        twin.map = new TreeMap<>(map);
        return twin;
    }
}
