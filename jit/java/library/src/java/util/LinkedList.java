package java.util;

import java.io.Serializable;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import unbar.Native;

public class LinkedList<E> extends AbstractSequentialList<E> implements Deque<E>, Cloneable, Serializable {
    static final class Node<E> {
        E element;
        Node<E> before;
        Node<E> after;
    }

    private Node<E> first;
    private Node<E> last;
    private int size;

    public LinkedList() {}
    public LinkedList(Collection<? extends E> source) { addAll(source); }

    // Only these touch the chain, so that they are all that Reversed has to override.

    int count() { return size; }
    Node<E> end(boolean back) { return back ? last : first; }
    Node<E> neighbour(Node<E> node, boolean forward) { return forward ? node.after : node.before; }

    /** Adds an element before a node, or at the end for null. */
    void link(E element, Node<E> after) {
        Node<E> node = new Node<>();
        Node<E> before = after == null ? last : after.before;
        node.element = element;
        node.before = before;
        node.after = after;
        if (before == null) first = node;
        else before.after = node;
        if (after == null) last = node;
        else after.before = node;
        size++;
        modCount++;
    }

    E unlink(Node<E> node) {
        if (node.before == null) first = node.after;
        else node.before.after = node.after;
        if (node.after == null) last = node.before;
        else node.after.before = node.before;
        // A dead node in the old generation must not keep its young successors alive.
        node.before = node.after = null;
        size--;
        modCount++;
        return node.element;
    }

    public void clear() {
        first = last = null;
        size = 0;
        modCount++;
    }

    /** The node at this index, or null for the end. */
    private Node<E> nodeAt(int index) {
        int size = count();
        if (checkPosition(index, size) == size) return null;
        boolean forward = index < size / 2;
        Node<E> node = end(!forward);
        for (int steps = forward ? index : size - 1 - index; steps > 0; steps--) node = neighbour(node, forward);
        return node;
    }

    private Node<E> existing(int index) {
        if (index == count()) throw badIndex(index, index);
        return nodeAt(index);
    }

    public int size() { return count(); }
    public E get(int index) { return existing(index).element; }
    public boolean contains(Object element) { return indexOf(element) >= 0; }
    public boolean add(E element) { link(element, null); return true; }
    public void add(int index, E element) { link(element, nodeAt(index)); }
    public boolean addAll(Collection<? extends E> source) { return addAll(count(), source); }
    public boolean offer(E element) { return add(element); }
    public E remove(int index) { return unlink(existing(index)); }
    public void addFirst(E element) { link(element, end(false)); }
    public void addLast(E element) { link(element, null); }
    public E getFirst() { return Collections.present(end(false)).element; }
    public E getLast() { return Collections.present(end(true)).element; }
    public E peekFirst() { return count() == 0 ? null : end(false).element; }
    public E peekLast() { return count() == 0 ? null : end(true).element; }
    public E removeFirst() { return unlink(Collections.present(end(false))); }
    public E removeLast() { return unlink(Collections.present(end(true))); }
    public E pollFirst() { return count() == 0 ? null : unlink(end(false)); }
    public E pollLast() { return count() == 0 ? null : unlink(end(true)); }
    public E peek() { return count() == 0 ? null : end(false).element; }
    public E poll() { return count() == 0 ? null : unlink(end(false)); }
    public boolean removeFirstOccurrence(Object element) { return remove(element); }
    public boolean removeLastOccurrence(Object element) { return removeNext(descendingIterator(), element); }
    public ListIterator<E> listIterator(int index) { return new Cursor(index); }
    public LinkedList<E> reversed() { return new Reversed<>(this); }

    public boolean addAll(int index, Collection<? extends E> source) {
        Node<E> after = nodeAt(index);
        Object[] added = source.toArray();
        for (Object element : added) link((E) element, after);
        return added.length > 0;
    }

    public E set(int index, E element) {
        Node<E> node = existing(index);
        E old = node.element;
        node.element = element;
        return old;
    }

    public Object clone() {
        LinkedList<E> twin = (LinkedList<E>) Native.copy(this);
        twin.first = twin.last = null;
        twin.size = 0;
        for (Node<E> node = first; node != null; node = node.after) twin.add(node.element);
        return twin;
    }

    public Iterator<E> descendingIterator() {
        Cursor cursor = new Cursor(count());
        return new Iterator<>() {
            public boolean hasNext() { return cursor.hasPrevious(); }
            public E next() { return cursor.previous(); }
            public void remove() { cursor.remove(); }
        };
    }

    private static final class Reversed<E> extends LinkedList<E> {
        private final LinkedList<E> list;

        Reversed(LinkedList<E> list) { this.list = list; }

        int count() { return list.size; }
        int version() { return list.modCount; }
        Node<E> end(boolean back) { return list.end(!back); }
        Node<E> neighbour(Node<E> node, boolean forward) { return list.neighbour(node, !forward); }
        void link(E element, Node<E> after) { list.link(element, after == null ? list.first : after.after); }
        E unlink(Node<E> node) { return list.unlink(node); }

        public void clear() { list.clear(); }
        public boolean removeIf(Predicate<? super E> unwanted) { return list.removeIf(unwanted); }
        public void replaceAll(UnaryOperator<E> change) { list.replaceAll(change); }
        public void sort(Comparator<? super E> order) { ReversedList.of(list).sort(order); }
        public LinkedList<E> reversed() { return list; }
        public Iterator<E> descendingIterator() { return list.iterator(); }
        public List<E> subList(int from, int to) { return ReversedList.of(list).subList(from, to); }
        public ListIterator<E> listIterator(int index) { return ReversedList.of(list).listIterator(index); }
    }

    private final class Cursor implements ListIterator<E> {
        private Node<E> next;
        private Node<E> current;
        private int index;
        private int expected = version();

        Cursor(int index) {
            this.index = index;
            next = nodeAt(index);
        }

        public boolean hasNext() { return index < count(); }
        public boolean hasPrevious() { return index > 0; }
        public int nextIndex() { return index; }
        public int previousIndex() { return index - 1; }

        public E next() {
            Collections.checkStep(version(), expected, hasNext());
            current = next;
            next = neighbour(next, true);
            index++;
            return current.element;
        }

        public E previous() {
            Collections.checkStep(version(), expected, hasPrevious());
            current = next = next == null ? end(true) : neighbour(next, false);
            index--;
            return current.element;
        }

        public void set(E element) {
            Collections.checkChange(version(), expected, current != null);
            current.element = element;
        }

        public void remove() {
            Collections.checkUnchanged(version(), expected);
            if (current == null) throw new IllegalStateException();
            if (current == next) next = neighbour(next, true);
            else index--;
            unlink(current);
            current = null;
            expected = version();
        }

        public void add(E element) {
            Collections.checkUnchanged(version(), expected);
            link(element, next);
            index++;
            current = null;
            expected = version();
        }
    }
}
