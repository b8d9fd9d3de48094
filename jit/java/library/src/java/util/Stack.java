package java.util;

public class Stack<E> extends Vector<E> {
    private int top() {
        if (empty()) throw new EmptyStackException();
        return size() - 1;
    }

    public E push(E element) { addElement(element); return element; }
    public synchronized E peek() { return elementAt(top()); }
    public boolean empty() { return size() == 0; }

    public synchronized E pop() {
        E element = peek();
        removeElementAt(size() - 1);
        return element;
    }

    public synchronized int search(Object element) {
        int index = lastIndexOf(element);
        return index < 0 ? -1 : size() - index;
    }
}
