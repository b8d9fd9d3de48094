package java.util;

import unbar.Native;

public abstract class AbstractCollection<E> implements Collection<E> {
    protected AbstractCollection() {}

    public boolean isEmpty() { return size() == 0; }
    public boolean add(E element) { throw new UnsupportedOperationException(); }
    public boolean remove(Object element) { return removeNext(iterator(), element); }
    public boolean removeAll(Collection<?> elements) { return removeIf(elements::contains); }
    public boolean retainAll(Collection<?> elements) { return removeIf(element -> !elements.contains(element)); }
    public void clear() { removeIf(element -> true); }
    public Object[] toArray() { return toArray(new Object[size()]); }

    static boolean removeNext(Iterator<?> elements, Object unwanted) {
        while (elements.hasNext()) {
            if (!Objects.equals(unwanted, elements.next())) continue;
            elements.remove();
            return true;
        }
        return false;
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

    public <T> T[] toArray(T[] array) {
        if (array.length < size()) array = (T[]) Native.newArrayLike(array, size());
        int at = 0;
        for (E element : this) array[at++] = (T) element;
        if (at < array.length) array[at] = null;
        return array;
    }

    public String toString() {
        StringJoiner text = new StringJoiner(", ", "[", "]");
        for (E element : this) text.add(element == this ? "(this Collection)" : String.valueOf(element));
        return text.toString();
    }
}
