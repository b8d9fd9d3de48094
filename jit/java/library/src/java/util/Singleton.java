package java.util;

import java.io.Serializable;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The singleton collections of Collections. Most changes that would have no effect pass. */
final class Singleton {
    private Singleton() {}

    static final class OfList<E> extends AbstractList<E> implements RandomAccess, Serializable {
        private final E element;

        OfList(E element) { this.element = element; }

        public int size() { return 1; }
        public Iterator<E> iterator() { return new Once<>(element); }
        public void sort(Comparator<? super E> order) {}
        public void replaceAll(UnaryOperator<E> change) { throw new UnsupportedOperationException(); }
        public boolean removeIf(Predicate<? super E> unwanted) { throw new UnsupportedOperationException(); }

        public E get(int index) {
            if (index != 0) throw badIndex(index, 1);
            return element;
        }
    }

    static final class OfSet<E> extends AbstractSet<E> implements Serializable {
        private final E element;

        OfSet(E element) { this.element = element; }

        public int size() { return 1; }
        public Iterator<E> iterator() { return new Once<>(element); }
        public boolean removeIf(Predicate<? super E> unwanted) { throw new UnsupportedOperationException(); }
        boolean accepts(Object element) { return true; }
    }

    static final class OfMap<K, V> extends FixedMap<K, V> {
        private final Entry<K, V> entry;

        OfMap(K key, V value) { entry = new SimpleImmutableEntry<>(key, value); }

        public Set<K> keySet() { return new OfSet<>(entry.getKey()); }
        public Collection<V> values() { return new OfSet<>(entry.getValue()); }
        public Set<Entry<K, V>> entrySet() { return new OfSet<>(entry); }
        public boolean accepts$(Object key) { return true; }
    }

    private static final class Once<E> implements Iterator<E> {
        private final E element;
        private boolean isSpent;

        Once(E element) { this.element = element; }

        public boolean hasNext() { return !isSpent; }
        public void remove() { throw new UnsupportedOperationException(); }

        public E next() {
            if (isSpent) throw new NoSuchElementException();
            isSpent = true;
            return element;
        }
    }
}
