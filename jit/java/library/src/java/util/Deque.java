package java.util;

/** The JDK has no defaults here. These are what its documentation requires of a deque with no capacity limit. */
public interface Deque<E> extends Queue<E> {
    void addFirst(E element);
    void addLast(E element);
    E removeFirst();
    E removeLast();
    E getFirst();
    E getLast();
    Iterator<E> descendingIterator();

    default boolean offerFirst(E element) { addFirst(element); return true; }
    default boolean offerLast(E element) { addLast(element); return true; }
    default E pollFirst() { return isEmpty() ? null : removeFirst(); }
    default E pollLast() { return isEmpty() ? null : removeLast(); }
    default E peekFirst() { return isEmpty() ? null : getFirst(); }
    default E peekLast() { return isEmpty() ? null : getLast(); }
    default boolean offer(E element) { return offerLast(element); }
    default E remove() { return removeFirst(); }
    default E poll() { return pollFirst(); }
    default E element() { return getFirst(); }
    default E peek() { return peekFirst(); }
    default void push(E element) { addFirst(element); }
    default E pop() { return removeFirst(); }
    default boolean removeFirstOccurrence(Object element) { return remove(element); }

    default boolean removeLastOccurrence(Object element) {
        return AbstractCollection.removeNext(descendingIterator(), element);
    }
}
