package java.util;

public abstract class AbstractQueue<E> extends AbstractCollection<E> implements Queue<E> {
    protected AbstractQueue() {}

    public boolean add(E element) {
        if (!offer(element)) throw new IllegalStateException("Queue full");
        return true;
    }

    public E remove() { return Collections.present(poll()); }
    public E element() { return Collections.present(peek()); }

    public boolean addAll(Collection<? extends E> elements) {
        if (elements == this) throw new IllegalArgumentException();
        return super.addAll(elements);
    }

    public void clear() {
        while (poll() != null) {}
    }
}
