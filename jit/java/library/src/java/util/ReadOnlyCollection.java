package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A view that refuses every change, even one that would have no effect. */
class ReadOnlyCollection<E> implements Collection<E> {
    /** What Collections.unmodifiableCollection returns. */
    static final class Wrapper<E> extends ReadOnlyCollection<E> implements Serializable {
        Wrapper(Collection<E> source) { super(source); }
    }

    /** An iterator that cannot remove. */
    static class Cursor<E> implements Iterator<E> {
        private final Iterator<E> source;

        Cursor(Iterator<E> source) { this.source = source; }

        public boolean hasNext() { return source.hasNext(); }
        public E next() { return source.next(); }
        public void remove() { throw refusal(); }
    }

    final Collection<E> source;

    ReadOnlyCollection(Collection<E> source) { this.source = Objects.requireNonNull(source); }

    static RuntimeException refusal() { return new UnsupportedOperationException(); }

    public int size() { return source.size(); }
    public boolean isEmpty() { return source.isEmpty(); }
    public boolean contains(Object element) { return source.contains(element); }
    public boolean containsAll(Collection<?> elements) { return source.containsAll(elements); }
    public Object[] toArray() { return source.toArray(); }
    public <T> T[] toArray(T[] array) { return source.toArray(array); }
    public void forEach(Consumer<? super E> action) { source.forEach(action); }
    public Iterator<E> iterator() { return new Cursor<>(source.iterator()); }
    public String toString() { return source.toString(); }

    public boolean add(E element) { throw refusal(); }
    public boolean addAll(Collection<? extends E> elements) { throw refusal(); }
    public boolean remove(Object element) { throw refusal(); }
    public boolean removeAll(Collection<?> elements) { throw refusal(); }
    public boolean retainAll(Collection<?> elements) { throw refusal(); }
    public boolean removeIf(Predicate<? super E> unwanted) { throw refusal(); }
    public void clear() { throw refusal(); }
}
