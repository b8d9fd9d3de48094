package java.util;

import java.util.function.Predicate;
import unbar.Native;

public abstract class AbstractCollection<E> implements Collection<E> {
    protected AbstractCollection() {}

    public boolean isEmpty() { return size() == 0; }
    public boolean add(E element) { throw new UnsupportedOperationException(); }
    public boolean remove(Object element) { return removeNext(iterator(), element); }
    public boolean removeAll(Collection<?> elements) { return removeEach(this, among(elements, true)); }
    public boolean retainAll(Collection<?> elements) { return removeEach(this, among(elements, false)); }
    public void clear() { removeEach(this, element -> true); }
    public Object[] toArray() { return copyTo(new Object[size()], null); }

    public <T> T[] toArray(T[] array) {
        int size = size();
        return copyTo(array.length < size ? (T[]) Native.newArrayLike(array, size) : array, array);
    }

    /** Tests for being in the collection, or for not being in it. */
    static Predicate<Object> among(Collection<?> elements, boolean inside) {
        Objects.requireNonNull(elements);
        return element -> elements.contains(element) == inside;
    }

    static <E> E takeNext(Iterator<E> elements) {
        E element = elements.next();
        elements.remove();
        return element;
    }

    static boolean removeNext(Iterator<?> elements, Object unwanted) {
        while (elements.hasNext()) {
            if (!Objects.equals(unwanted, elements.next())) continue;
            elements.remove();
            return true;
        }
        return false;
    }

    static <E> boolean removeEach(Collection<E> source, Predicate<? super E> unwanted) {
        Objects.requireNonNull(unwanted);
        boolean changed = false;
        for (Iterator<E> elements = source.iterator(); elements.hasNext(); ) {
            if (!unwanted.test(elements.next())) continue;
            elements.remove();
            changed = true;
        }
        return changed;
    }

    public boolean contains(Object wanted) {
        for (E element : this) if (Objects.equals(wanted, element)) return true;
        return false;
    }

    public boolean containsAll(Collection<?> elements) {
        for (Object element : elements) if (!contains(element)) return false;
        return true;
    }

    public boolean addAll(Collection<? extends E> elements) {
        boolean changed = false;
        for (E element : elements) changed |= add(element);
        return changed;
    }

    /** The iterator decides how many elements there are, since `size` may be stale. `given` is used if they fit. */
    private <T> T[] copyTo(T[] array, T[] given) {
        int count = 0;
        for (E element : this) {
            if (count == array.length) array = Arrays.copyOf(array, 2 * count + 1);
            array[count++] = (T) element;
        }
        if (given == null || count > given.length) return count == array.length ? array : Arrays.copyOf(array, count);
        if (array != given) Native.arraycopy(array, 0, given, 0, count);
        if (count < given.length) given[count] = null;
        return given;
    }

    public String toString() {
        StringJoiner text = new StringJoiner(", ", "[", "]");
        for (E element : this) text.add(element == this ? "(this Collection)" : String.valueOf(element));
        return text.toString();
    }
}
