package java.util;

import java.io.Serializable;
import java.util.function.BiFunction;

/** The empty collections of Collections. Each class holds its own instance, so that a program reaches only its own. */
final class Empty {
    private Empty() {}

    static final class OfList extends AbstractList<Object> implements RandomAccess, Serializable {
        static final List<Object> INSTANCE = new OfList();

        public int size() { return 0; }
        public Object get(int index) { throw new IndexOutOfBoundsException("Index: " + index); }
    }

    static final class OfSet extends AbstractSet<Object> implements Serializable {
        static final Set<Object> INSTANCE = new OfSet();

        public int size() { return 0; }
        public Iterator<Object> iterator() { return OfIterator.INSTANCE; }
        boolean accepts(Object element) { return true; }
    }

    static final class OfMap extends FixedMap<Object, Object> {
        static final Map<Object, Object> INSTANCE = new OfMap();

        public Set<Object> keySet() { return Collections.emptySet(); }
        public Collection<Object> values() { return Collections.emptySet(); }
        public Set<Entry<Object, Object>> entrySet() { return Collections.emptySet(); }
        public void replaceAll(BiFunction<Object, Object, ?> change) { Objects.requireNonNull(change); }
        public boolean accepts$(Object key) { return true; }
    }

    static final class OfIterator implements Iterator<Object> {
        static final Iterator<Object> INSTANCE = new OfIterator();

        public boolean hasNext() { return false; }
        public Object next() { throw new NoSuchElementException(); }
        public void remove() { throw new IllegalStateException(); }
    }
}
