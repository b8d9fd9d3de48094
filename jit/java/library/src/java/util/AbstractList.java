package java.util;

public abstract class AbstractList<E> extends AbstractCollection<E> implements List<E> {
    /** Counts changes of size, so that iterators can fail fast. */
    protected transient int modCount;

    protected AbstractList() {}

    public E set(int index, E element) { throw new UnsupportedOperationException(); }
    public void add(int index, E element) { throw new UnsupportedOperationException(); }
    public E remove(int index) { throw new UnsupportedOperationException(); }
    public void clear() { removeRange(0, size()); }
    public Iterator<E> iterator() { return new Cursor(0); }
    public ListIterator<E> listIterator() { return listIterator(0); }
    public ListIterator<E> listIterator(int index) { return new Cursor(checkPosition(index, count())); }

    static int checkPosition(int index, int size) {
        if (index < 0 || index > size) throw badIndex(index, size);
        return index;
    }

    static RuntimeException badIndex(int index, int size) {
        return new IndexOutOfBoundsException("Index: " + index + ", Size: " + size);
    }

    public boolean add(E element) {
        add(size(), element);
        return true;
    }

    public boolean addAll(int index, Collection<? extends E> elements) {
        int at = checkPosition(index, size());
        for (E element : elements) add(at++, element);
        return at > index;
    }

    protected void removeRange(int from, int to) {
        for (ListIterator<E> cursor = listIterator(from); from < to; from++) takeNext(cursor);
    }

    public int indexOf(Object wanted) {
        for (ListIterator<E> cursor = listIterator(); cursor.hasNext(); ) {
            if (Objects.equals(wanted, cursor.next())) return cursor.previousIndex();
        }
        return -1;
    }

    public int lastIndexOf(Object wanted) {
        for (ListIterator<E> cursor = listIterator(size()); cursor.hasPrevious(); ) {
            if (Objects.equals(wanted, cursor.previous())) return cursor.nextIndex();
        }
        return -1;
    }

    public boolean equals(Object other) {
        if (other == this) return true;
        if (!(other instanceof List<?> list)) return false;
        Iterator<?> theirs = list.iterator();
        for (E element : this) if (!theirs.hasNext() || !Objects.equals(element, theirs.next())) return false;
        return !theirs.hasNext();
    }

    public int hashCode() {
        int hash = 1;
        for (E element : this) hash = 31 * hash + Objects.hashCode(element);
        return hash;
    }

    public List<E> subList(int from, int to) {
        return this instanceof RandomAccess ? new SubList.Indexed<>(this, from, to) : new SubList<>(this, from, to);
    }

    /** Changes whenever the list behind this one, however many views away, changes size. */
    int version() { return modCount; }

    // The library's lists answer these two without a method that a subclass can override.

    int count() { return size(); }
    E read(int index) { return get(index); }

    class Cursor implements ListIterator<E> {
        private int next;
        private int last = -1;
        private int expected = version();

        Cursor(int next) { this.next = next; }

        public boolean hasNext() { return next != count(); }
        public boolean hasPrevious() { return next != 0; }
        public int nextIndex() { return next; }
        public int previousIndex() { return next - 1; }

        public E next() {
            Collections.checkStep(version(), expected, next < count());
            return read(last = next++);
        }

        public E previous() {
            Collections.checkStep(version(), expected, next > 0);
            return read(last = --next);
        }

        public void set(E element) {
            Collections.checkChange(version(), expected, last >= 0);
            AbstractList.this.set(last, element);
            expected = version();
        }

        public void remove() {
            Collections.checkChange(version(), expected, last >= 0);
            AbstractList.this.remove(last);
            resume(last);
        }

        public void add(E element) {
            Collections.checkUnchanged(version(), expected);
            AbstractList.this.add(next, element);
            resume(next + 1);
        }

        private void resume(int index) {
            next = index;
            last = -1;
            expected = version();
        }
    }
}
