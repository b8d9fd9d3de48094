package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import unbar.Native;
import unbar.Support;

public class Vector<E> extends AbstractList<E> implements RandomAccess, Cloneable, Serializable {
    private ArrayList<E> list;

    public Vector() { list = new ArrayList<>(); }
    public Vector(int capacity) { list = new ArrayList<>(capacity); }
    public Vector(Collection<? extends E> source) { list = new ArrayList<>(source); }

    private int checked(int index) {
        if (index < 0) throw Support.badIndex(index, list.size());
        if (index >= list.size()) throw new ArrayIndexOutOfBoundsException(index);
        return index;
    }

    int version() { return list.modCount; }

    public synchronized int size() { return list.size(); }
    public synchronized E get(int index) { return list.get(checked(index)); }
    public synchronized E set(int index, E element) { return list.set(checked(index), element); }
    public synchronized boolean add(E element) { return list.add(element); }

    public synchronized void add(int index, E element) {
        list.add(index == list.size() ? index : checked(index), element);
    }

    public synchronized boolean addAll(Collection<? extends E> source) { return list.addAll(source); }
    public synchronized E remove(int index) { return list.remove(checked(index)); }
    public synchronized boolean remove(Object element) { return list.remove(element); }
    public synchronized boolean removeIf(Predicate<? super E> unwanted) { return list.removeIf(unwanted); }
    public synchronized void clear() { list.clear(); }
    public synchronized int indexOf(Object element) { return list.indexOf(element); }
    public synchronized int lastIndexOf(Object element) { return list.lastIndexOf(element); }
    public synchronized Object[] toArray() { return list.toArray(); }
    public synchronized <T> T[] toArray(T[] array) { return list.toArray(array); }
    public synchronized void forEach(Consumer<? super E> action) { list.forEach(action); }
    public synchronized void sort(Comparator<? super E> order) { list.sort(order); }
    public synchronized void ensureCapacity(int least) { list.ensureCapacity(least); }
    public synchronized E firstElement() { return list.getFirst(); }
    public synchronized E lastElement() { return list.getLast(); }
    public synchronized boolean equals(Object other) { return super.equals(other); }
    public synchronized int hashCode() { return super.hashCode(); }
    public synchronized String toString() { return super.toString(); }

    public boolean contains(Object element) { return indexOf(element) >= 0; }
    public E elementAt(int index) { return get(index); }
    public void addElement(E element) { add(element); }
    public void setElementAt(E element, int index) { set(index, element); }
    public void insertElementAt(E element, int index) { add(index, element); }
    public void removeElementAt(int index) { remove(index); }
    public boolean removeElement(Object element) { return remove(element); }
    public void removeAllElements() { clear(); }

    public synchronized void copyInto(Object[] array) { System.arraycopy(list.toArray(), 0, array, 0, list.size()); }

    public synchronized void setSize(int size) {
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

            public boolean hasMoreElements() { return next < size(); }

            public E nextElement() {
                if (!hasMoreElements()) throw new NoSuchElementException("Vector Enumeration");
                return get(next++);
            }
        };
    }
}
