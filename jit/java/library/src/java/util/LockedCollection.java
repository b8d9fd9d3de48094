package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A view whose every method holds a lock. Its iterators do not: their user must. */
class LockedCollection<E> implements Collection<E>, Serializable {
    final Collection<E> source;
    final Object lock;

    /** Without a `lock`, it is its own. */
    LockedCollection(Collection<E> source, Object lock) {
        this.source = Objects.requireNonNull(source);
        this.lock = lock == null ? this : lock;
    }

    public Iterator<E> iterator() { return source.iterator(); }
    public int size() { synchronized (lock) { return source.size(); } }
    public boolean isEmpty() { synchronized (lock) { return source.isEmpty(); } }
    public boolean contains(Object element) { synchronized (lock) { return source.contains(element); } }
    public boolean containsAll(Collection<?> others) { synchronized (lock) { return source.containsAll(others); } }
    public Object[] toArray() { synchronized (lock) { return source.toArray(); } }
    public <T> T[] toArray(T[] array) { synchronized (lock) { return source.toArray(array); } }
    public void forEach(Consumer<? super E> action) { synchronized (lock) { source.forEach(action); } }
    public boolean add(E element) { synchronized (lock) { return source.add(element); } }
    public boolean addAll(Collection<? extends E> others) { synchronized (lock) { return source.addAll(others); } }
    public boolean remove(Object element) { synchronized (lock) { return source.remove(element); } }
    public boolean removeAll(Collection<?> others) { synchronized (lock) { return source.removeAll(others); } }
    public boolean retainAll(Collection<?> others) { synchronized (lock) { return source.retainAll(others); } }
    public boolean removeIf(Predicate<? super E> unwanted) { synchronized (lock) { return source.removeIf(unwanted); } }
    public void clear() { synchronized (lock) { source.clear(); } }
    public String toString() { synchronized (lock) { return source.toString(); } }
    public int hashCode() { synchronized (lock) { return source.hashCode(); } }

    public boolean equals(Object other) {
        synchronized (lock) {
            return source.equals(other instanceof LockedCollection<?> view && view.lock == lock ? view.source : other);
        }
    }

    /** It equals only itself, even around a list or a set. */
    static final class Plain<E> extends LockedCollection<E> {
        Plain(Collection<E> source, Object lock) { super(source, lock); }

        public boolean equals(Object other) { return other == this; }
        public int hashCode() { return System.identityHashCode(this); }
    }

    static final class OfSet<E> extends LockedCollection<E> implements Set<E> {
        OfSet(Set<E> set, Object lock) { super(set, lock); }
    }

    private static final class Indexed<E> extends OfList<E> implements RandomAccess {
        Indexed(List<E> list, Object lock) { super(list, lock); }

        List<E> part(List<E> list) { return new Indexed<>(list, lock); }
    }

    static class OfList<E> extends LockedCollection<E> implements List<E> {
        private OfList<E> mirror;

        private OfList(List<E> list, Object lock) { super(list, lock); }

        static <E> OfList<E> of(List<E> list, Object lock) {
            return list instanceof RandomAccess ? new Indexed<>(list, lock) : new OfList<>(list, lock);
        }

        List<E> part(List<E> list) { return new OfList<>(list, lock); }
        private List<E> list() { return (List<E>) source; }

        public ListIterator<E> listIterator() { return list().listIterator(); }
        public ListIterator<E> listIterator(int index) { return list().listIterator(index); }
        public E getFirst() { synchronized (lock) { return list().getFirst(); } }
        public E getLast() { synchronized (lock) { return list().getLast(); } }
        public void addFirst(E element) { synchronized (lock) { list().addFirst(element); } }
        public void addLast(E element) { synchronized (lock) { list().addLast(element); } }
        public E removeFirst() { synchronized (lock) { return list().removeFirst(); } }
        public E removeLast() { synchronized (lock) { return list().removeLast(); } }
        public E get(int index) { synchronized (lock) { return list().get(index); } }
        public E set(int index, E element) { synchronized (lock) { return list().set(index, element); } }
        public void add(int index, E element) { synchronized (lock) { list().add(index, element); } }
        public E remove(int index) { synchronized (lock) { return list().remove(index); } }
        public int indexOf(Object element) { synchronized (lock) { return list().indexOf(element); } }
        public int lastIndexOf(Object element) { synchronized (lock) { return list().lastIndexOf(element); } }
        public void replaceAll(UnaryOperator<E> change) { synchronized (lock) { list().replaceAll(change); } }
        public void sort(Comparator<? super E> order) { synchronized (lock) { list().sort(order); } }

        public boolean addAll(int index, Collection<? extends E> others) {
            synchronized (lock) { return list().addAll(index, others); }
        }

        public List<E> reversed() {
            synchronized (lock) {
                if (mirror == null) {
                    mirror = of(list().reversed(), lock);
                    mirror.mirror = this;
                }
                return mirror;
            }
        }

        public List<E> subList(int from, int to) {
            synchronized (lock) { return part(list().subList(from, to)); }
        }
    }
}
