package java.util;

public interface SortedSet<E> extends SequencedSet<E> {
    Comparator<? super E> comparator();
    E first();
    E last();
    SortedSet<E> subSet(E from, E to);
    SortedSet<E> headSet(E to);
    SortedSet<E> tailSet(E from);
    SortedSet<E> reversed();

    default E getFirst() { return first(); }
    default E getLast() { return last(); }
    default E removeFirst() { return take(first()); }
    default E removeLast() { return take(last()); }

    private E take(E element) {
        remove(element);
        return element;
    }
}
