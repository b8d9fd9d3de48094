package java.util;

import java.io.Serializable;
import unbar.Native;

public class LinkedList<E> extends AbstractList<E> implements Deque<E>, Cloneable, Serializable {
    private static final class Node<E> {
        E element;
        Node<E> before;
        Node<E> after;
    }

    private Node<E> first;
    private Node<E> last;
    private int size;

    public LinkedList() {}
    public LinkedList(Collection<? extends E> source) { addAll(source); }

    /** The node at this index, or null for the end. */
    private Node<E> nodeAt(int index) {
        if (checkPosition(index, size) == size) return null;
        Node<E> node = index < size / 2 ? first : last;
        if (index < size / 2) for (int i = 0; i < index; i++) node = node.after;
        else for (int i = size - 1; i > index; i--) node = node.before;
        return node;
    }

    private Node<E> existing(int index) {
        if (index == size) throw badIndex(index, size);
        return nodeAt(index);
    }

    private void link(E element, Node<E> after) {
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

    private E unlink(Node<E> node) {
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

    public int size() { return size; }
    public E get(int index) { return existing(index).element; }
    public boolean add(E element) { link(element, null); return true; }
    public void add(int index, E element) { link(element, nodeAt(index)); }
    public boolean addAll(Collection<? extends E> source) { return addAll(size, source); }
    public E remove(int index) { return unlink(existing(index)); }
    public void addFirst(E element) { link(element, first); }
    public void addLast(E element) { link(element, null); }
    public E getFirst() { return Collections.present(first).element; }
    public E getLast() { return Collections.present(last).element; }
    public E removeFirst() { return unlink(Collections.present(first)); }
    public E removeLast() { return unlink(Collections.present(last)); }
    public ListIterator<E> listIterator(int index) { return new Cursor(index); }

    public E set(int index, E element) {
        Node<E> node = existing(index);
        E old = node.element;
        node.element = element;
        return old;
    }

    public void clear() {
        first = last = null;
        size = 0;
        modCount++;
    }

    public Object clone() {
        LinkedList<E> twin = (LinkedList<E>) Native.copy(this);
        twin.first = twin.last = null;
        twin.size = 0;
        twin.addAll(this);
        return twin;
    }

    public Iterator<E> descendingIterator() {
        Cursor cursor = new Cursor(size);
        return new Iterator<>() {
            public boolean hasNext() { return cursor.hasPrevious(); }
            public E next() { return cursor.previous(); }
            public void remove() { cursor.remove(); }
        };
    }

    private final class Cursor implements ListIterator<E> {
        private Node<E> next;
        private Node<E> current;
        private int index;
        private int expected = modCount;

        Cursor(int index) {
            this.index = index;
            next = nodeAt(index);
        }

        public boolean hasNext() { return index < size; }
        public boolean hasPrevious() { return index > 0; }
        public int nextIndex() { return index; }
        public int previousIndex() { return index - 1; }

        public E next() {
            Collections.checkStep(modCount, expected, hasNext());
            current = next;
            next = next.after;
            index++;
            return current.element;
        }

        public E previous() {
            Collections.checkStep(modCount, expected, hasPrevious());
            current = next = next == null ? last : next.before;
            index--;
            return current.element;
        }

        public void set(E element) {
            Collections.checkChange(modCount, expected, current != null);
            current.element = element;
        }

        public void remove() {
            Collections.checkChange(modCount, expected, current != null);
            if (current == next) next = next.after;
            else index--;
            unlink(current);
            current = null;
            expected = modCount;
        }

        public void add(E element) {
            Collections.checkUnchanged(modCount, expected);
            link(element, next);
            index++;
            current = null;
            expected = modCount;
        }
    }
}
