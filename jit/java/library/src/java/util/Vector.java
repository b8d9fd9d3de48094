package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import unbar.Native;
import unbar.Support;

/** A lock around an ArrayList. Its methods call one another as the JDK's do, since a subclass can tell. */
public class Vector<E> extends AbstractList<E> implements RandomAccess, Cloneable, Serializable {
    private ArrayList<E> list;

    public Vector() { list = new ArrayList<>(); }
    public Vector(int capacity) { list = new ArrayList<>(capacity); }
    public Vector(int capacity, int increment) { this(capacity); }
    public Vector(Collection<? extends E> source) { list = new ArrayList<>(source); }

    private int checked(int index) {
        if (index < 0) throw Support.badIndex(index, list.size());
        if (index >= list.size()) throw new ArrayIndexOutOfBoundsException(index);
        return index;
    }

    /** The older methods have a message of their own. */
    private int checkedElement(int index) {
        if (index >= list.size()) throw new ArrayIndexOutOfBoundsException(index + " >= " + list.size());
        return checked(index);
    }

    int version() { return list.modCount; }
    int count() { return list.size(); }
    E read(int index) { return list.get(index); }

    public synchronized int size() { return list.size(); }
    public synchronized boolean isEmpty() { return list.isEmpty(); }
    public synchronized E get(int index) { return list.get(checked(index)); }
    public synchronized E elementAt(int index) { return list.get(checkedElement(index)); }
    public synchronized E firstElement() { return list.getFirst(); }
    public synchronized E lastElement() { return list.getLast(); }
    public synchronized E set(int index, E element) { return list.set(checked(index), element); }
    public synchronized void setElementAt(E element, int index) { list.set(checkedElement(index), element); }
    public synchronized boolean add(E element) { return list.add(element); }
    public synchronized void addElement(E element) { list.add(element); }
    public synchronized void removeElementAt(int index) { list.remove(checkedElement(index)); }
    public synchronized void removeAllElements() { list.clear(); }
    public synchronized boolean removeIf(Predicate<? super E> unwanted) { return list.removeIf(unwanted); }
    public synchronized boolean removeAll(Collection<?> elements) { return list.removeIf(among(elements, true)); }
    public synchronized boolean retainAll(Collection<?> elements) { return list.removeIf(among(elements, false)); }
    protected synchronized void removeRange(int from, int to) { list.removeRange(from, to); }
    public synchronized boolean containsAll(Collection<?> elements) { return super.containsAll(elements); }
    public synchronized int lastIndexOf(Object element) { return lastIndexOf(element, list.size() - 1); }
    public synchronized Object[] toArray() { return list.toArray(); }
    public synchronized <T> T[] toArray(T[] array) { return list.toArray(array); }
    public synchronized void copyInto(Object[] array) { System.arraycopy(list.toArray(), 0, array, 0, list.size()); }
    public synchronized void forEach(Consumer<? super E> action) { list.forEach(action); }
    public synchronized void replaceAll(UnaryOperator<E> change) { list.replaceAll(change); }
    public synchronized void sort(Comparator<? super E> order) { list.sort(order); }
    public synchronized void ensureCapacity(int least) { list.ensureCapacity(least); }
    public synchronized void trimToSize() { list.trimToSize(); }
    public synchronized boolean equals(Object other) { return super.equals(other); }
    public synchronized int hashCode() { return super.hashCode(); }
    public synchronized String toString() { return super.toString(); }
    public synchronized Iterator<E> iterator() { return new LockedCursor(0); }
    public synchronized ListIterator<E> listIterator() { return new LockedCursor(0); }

    public boolean contains(Object element) { return indexOf(element, 0) >= 0; }
    public int indexOf(Object element) { return indexOf(element, 0); }
    public void add(int index, E element) { insertElementAt(element, index); }
    public boolean remove(Object element) { return removeElement(element); }
    public void clear() { removeAllElements(); }

    public synchronized ListIterator<E> listIterator(int index) {
        if (index < 0 || index > list.size()) throw new IndexOutOfBoundsException("Index: " + index);
        return new LockedCursor(index);
    }

    public synchronized List<E> subList(int from, int to) {
        return LockedCollection.OfList.of(super.subList(from, to), this);
    }

    public synchronized int indexOf(Object wanted, int from) {
        for (int i = from; i < list.size(); i++) if (Objects.equals(wanted, list.get(checked(i)))) return i;
        return -1;
    }

    public synchronized int lastIndexOf(Object wanted, int from) {
        if (from >= list.size()) throw new IndexOutOfBoundsException(from + " >= " + list.size());
        for (int i = from; i >= 0; i--) if (Objects.equals(wanted, list.get(i))) return i;
        return -1;
    }

    /** Reads the source before it takes the lock, so that two vectors can be added to each other at once. */
    public boolean addAll(Collection<? extends E> source) {
        Object[] added = source.toArray();
        synchronized (this) {
            return list.insert(list.size(), added);
        }
    }

    public synchronized boolean addAll(int index, Collection<? extends E> source) {
        if (index < 0 || index > list.size()) throw new ArrayIndexOutOfBoundsException(index);
        return list.addAll(index, source);
    }

    public synchronized void insertElementAt(E element, int index) {
        if (index > list.size()) throw new ArrayIndexOutOfBoundsException(index + " > " + list.size());
        list.modCount++;
        list.add(index == list.size() ? index : checked(index), element);
    }

    public synchronized E remove(int index) {
        list.modCount++;
        return list.remove(checked(index));
    }

    public synchronized boolean removeElement(Object element) {
        list.modCount++;
        int index = indexOf(element);
        if (index >= 0) removeElementAt(index);
        return index >= 0;
    }

    public synchronized void setSize(int size) {
        list.modCount++;
        if (size < 0) throw Support.badIndex(size, list.size());
        while (list.size() < size) list.add(null);
        list.removeRange(size, list.size());
    }

    public synchronized Object clone() {
        Vector<E> twin = (Vector<E>) Native.copy(this);
        twin.list = new ArrayList<>(list);
        return twin;
    }

    public Enumeration<E> elements() {
        return new Enumeration<>() {
            private int next;

            public boolean hasMoreElements() { return next < list.size(); }

            public E nextElement() {
                synchronized (Vector.this) {
                    if (!hasMoreElements()) throw new NoSuchElementException("Vector Enumeration");
                    return list.get(next++);
                }
            }
        };
    }

    private final class LockedCursor extends Cursor {
        LockedCursor(int next) { super(next); }

        public E next() { synchronized (Vector.this) { return super.next(); } }
        public E previous() { synchronized (Vector.this) { return super.previous(); } }
        public void set(E element) { synchronized (Vector.this) { super.set(element); } }
        public void add(E element) { synchronized (Vector.this) { super.add(element); } }
        public void remove() { synchronized (Vector.this) { super.remove(); } }
    }
}
