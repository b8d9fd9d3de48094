package java.util;

/** A view of a deque from its end. */
final class ReversedDeque<E> extends AbstractCollection<E> implements Deque<E> {
    private final Deque<E> deque;

    ReversedDeque(Deque<E> deque) { this.deque = deque; }

    public Deque<E> reversed() { return deque; }
    public int size() { return deque.size(); }
    public void clear() { deque.clear(); }
    public boolean add(E element) { deque.addFirst(element); return true; }
    public void addFirst(E element) { deque.addLast(element); }
    public void addLast(E element) { deque.addFirst(element); }
    public boolean offerFirst(E element) { return deque.offerLast(element); }
    public boolean offerLast(E element) { return deque.offerFirst(element); }
    public E removeFirst() { return deque.removeLast(); }
    public E removeLast() { return deque.removeFirst(); }
    public E pollFirst() { return deque.pollLast(); }
    public E pollLast() { return deque.pollFirst(); }
    public E getFirst() { return deque.getLast(); }
    public E getLast() { return deque.getFirst(); }
    public boolean removeFirstOccurrence(Object element) { return deque.removeLastOccurrence(element); }
    public boolean removeLastOccurrence(Object element) { return deque.removeFirstOccurrence(element); }
    public Iterator<E> iterator() { return deque.descendingIterator(); }
    public Iterator<E> descendingIterator() { return deque.iterator(); }
}
