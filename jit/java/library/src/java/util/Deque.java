package java.util;

/** Of these defaults the JDK has only `reversed`. The others are what it documents for a deque of any capacity. */
public interface Deque<E> extends Queue<E>, SequencedCollection<E> {
    void addFirst(E element);
    void addLast(E element);
    E removeFirst();
    E removeLast();
    E pollFirst();
    E pollLast();
    E getFirst();
    E getLast();
    boolean removeFirstOccurrence(Object element);
    boolean removeLastOccurrence(Object element);
    Iterator<E> descendingIterator();

    default Deque<E> reversed() { return new ReversedDeque<>(this); }
    default boolean offerFirst(E element) { addFirst(element); return true; }
    default boolean offerLast(E element) { addLast(element); return true; }
    default E peekFirst() { return isEmpty() ? null : getFirst(); }
    default E peekLast() { return isEmpty() ? null : getLast(); }
    default boolean offer(E element) { return offerLast(element); }
    default E remove() { return removeFirst(); }
    default E poll() { return pollFirst(); }
    default E element() { return getFirst(); }
    default E peek() { return peekFirst(); }
    default void push(E element) { addFirst(element); }
    default E pop() { return removeFirst(); }
}
