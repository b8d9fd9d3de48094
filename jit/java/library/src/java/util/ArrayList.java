package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import unbar.Native;

public class ArrayList<E> extends AbstractList<E> implements RandomAccess, Cloneable, Serializable {
    /** Null until the first element comes, so that an empty list is one object. */
    private Object[] elements;
    private int size;

    public ArrayList() {}

    public ArrayList(int capacity) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal Capacity: " + capacity);
        elements = new Object[capacity];
    }

    public ArrayList(Collection<? extends E> source) { insert(0, source.toArray()); }

    public int size() { return size; }
    public boolean isEmpty() { return size == 0; }
    public boolean contains(Object wanted) { return indexOf(wanted) >= 0; }
    public boolean addAll(Collection<? extends E> source) { return insert(size, source.toArray()); }

    public boolean addAll(int index, Collection<? extends E> source) {
        return insert(checkPosition(index, size), source.toArray());
    }

    public Iterator<E> iterator() { return new Forward<>(this); }
    public List<E> subList(int from, int to) { return new Part<>(this, from, to); }
    public void clear() { close(0, size); }
    public E getFirst() { return read(end(0)); }
    public E getLast() { return read(end(size - 1)); }
    public E removeFirst() { return take(end(0)); }
    public E removeLast() { return take(end(size - 1)); }
    public E remove(int index) { return take(Objects.checkIndex(index, size)); }
    public boolean removeIf(Predicate<? super E> unwanted) { return filter(unwanted, 0, size) > 0; }
    public boolean removeAll(Collection<?> others) { return filter(among(others, true), 0, size) > 0; }
    public boolean retainAll(Collection<?> others) { return filter(among(others, false), 0, size) > 0; }

    final int count() { return size; }
    final E read(int index) { return (E) elements[index]; }

    private int end(int index) {
        if (size == 0) throw new NoSuchElementException();
        return index;
    }

    public E get(int index) {
        Objects.checkIndex(index, size);
        return (E) elements[index];
    }

    public E set(int index, E element) {
        Objects.checkIndex(index, size);
        Object old = elements[index];
        elements[index] = element;
        return (E) old;
    }

    public void ensureCapacity(int least) {
        if (elements == null || least > elements.length) grow(least);
    }

    private void grow(int least) {
        Object[] larger = new Object[Math.max(least, Math.max(10, size + size / 2))];
        if (size > 0) Native.arraycopy(elements, 0, larger, 0, size);
        elements = larger;
    }

    public void trimToSize() {
        elements = copy();
        modCount++;
    }

    public Object[] toArray() { return copy(); }

    private Object[] copy() {
        Object[] copy = new Object[size];
        if (size > 0) Native.arraycopy(elements, 0, copy, 0, size);
        return copy;
    }

    public Object clone() {
        ArrayList<E> twin = (ArrayList<E>) Native.copy(this);
        twin.elements = copy();
        return twin;
    }

    public boolean add(E element) {
        if (elements == null || size == elements.length) grow(size + 1);
        elements[size++] = element;
        modCount++;
        return true;
    }

    public void add(int index, E element) {
        open(checkPosition(index, size), 1);
        elements[index] = element;
    }

    final boolean insert(int index, Object[] added) {
        open(index, added.length);
        Native.arraycopy(added, 0, elements, index, added.length);
        return added.length > 0;
    }

    private void open(int index, int count) {
        if (elements == null || count > elements.length - size) grow(size + count);
        Native.arraycopy(elements, index, elements, index + count, size - index);
        size += count;
        modCount++;
    }

    private void close(int from, int to) {
        if (to < size) Native.arraycopy(elements, to, elements, from, size - to);
        for (int i = from; i < to; i++) elements[--size] = null;
        modCount++;
    }

    protected void removeRange(int from, int to) { close(Objects.checkFromToIndex(from, to, size), to); }

    private E take(int index) {
        Object old = elements[index];
        close(index, index + 1);
        return (E) old;
    }

    public boolean remove(Object unwanted) {
        int index = indexOf(unwanted);
        if (index >= 0) close(index, index + 1);
        return index >= 0;
    }

    /** Returns how many it removed. The predicate may read this list or throw, so nothing moves until it is done. */
    private int filter(Predicate<? super E> unwanted, int from, int to) {
        Objects.requireNonNull(unwanted);
        int expected = modCount;
        boolean[] doomed = new boolean[to - from];
        for (int i = from; i < to && modCount == expected; i++) doomed[i - from] = unwanted.test((E) elements[i]);
        Collections.checkUnchanged(modCount, expected);
        int kept = from;
        for (int i = from; i < to; i++) if (!doomed[i - from]) elements[kept++] = elements[i];
        if (kept < to) close(kept, to);
        return to - kept;
    }

    public int indexOf(Object wanted) {
        for (int i = 0; i < size; i++) if (Objects.equals(wanted, elements[i])) return i;
        return -1;
    }

    public void forEach(Consumer<? super E> action) {
        Objects.requireNonNull(action);
        int expected = modCount;
        for (int i = 0; i < size && modCount == expected; i++) action.accept((E) elements[i]);
        Collections.checkUnchanged(modCount, expected);
    }

    public void sort(Comparator<? super E> order) {
        int expected = modCount;
        MergeSort.sort(elements, 0, size, (Comparator<Object>) order);
        Collections.checkUnchanged(modCount++, expected);
    }

    public void replaceAll(UnaryOperator<E> change) {
        replace(change, 0, size);
        modCount++;
    }

    private void replace(UnaryOperator<E> change, int from, int to) {
        Objects.requireNonNull(change);
        int expected = modCount;
        Object[] replaced = elements;
        for (int i = from; i < to && modCount == expected; i++) replaced[i] = change.apply((E) replaced[i]);
        Collections.checkUnchanged(modCount, expected);
    }

    /** A view whose bulk changes work on the array. */
    private static final class Part<E> extends SubList<E> implements RandomAccess {
        Part(AbstractList<E> parent, int from, int to) {
            super(parent, from, to);
            if (parent instanceof Part<E> outer) expected = outer.expected;
        }

        private ArrayList<E> list() { return (ArrayList<E>) whole; }

        public E get(int index) { return list().read(place(Objects.checkIndex(index, count()))); }
        public List<E> subList(int from, int to) { return new Part<>(this, from, to); }
        public ListIterator<E> listIterator(int index) { return new Cursor(checkPosition(index, size())); }
        public void replaceAll(UnaryOperator<E> change) { list().replace(change, offset, offset + count()); }
        public boolean removeAll(Collection<?> others) { return removeIf(among(others, true)); }
        public boolean retainAll(Collection<?> others) { return removeIf(among(others, false)); }

        public void sort(Comparator<? super E> order) {
            MergeSort.sort(list().elements, place(0), place(count()), (Comparator<Object>) order);
        }

        public E set(int index, E element) {
            E old = get(index);
            list().elements[offset + index] = element;
            return old;
        }

        public boolean removeIf(Predicate<? super E> unwanted) {
            int removed = list().filter(unwanted, place(0), place(count()));
            resized(-removed);
            return removed > 0;
        }
    }

    private static final class Forward<E> implements Iterator<E> {
        private final ArrayList<E> list;
        private int next;
        private int expected;
        private boolean canRemove;

        Forward(ArrayList<E> list) {
            this.list = list;
            expected = list.modCount;
        }

        public boolean hasNext() { return next != list.size; }

        public E next() {
            Collections.checkStep(list.modCount, expected, next < list.size);
            canRemove = true;
            return (E) list.elements[next++];
        }

        public void remove() {
            Collections.checkChange(list.modCount, expected, canRemove);
            list.remove(--next);
            canRemove = false;
            expected = list.modCount;
        }
    }
}
