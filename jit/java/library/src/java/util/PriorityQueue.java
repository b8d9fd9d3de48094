package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A binary heap. The order of ties and of iteration follows from the textbook sifts, as the JDK's does. */
public class PriorityQueue<E> extends AbstractQueue<E> implements Serializable {
    private final Comparator<? super E> order;
    private Object[] heap;
    private int size;
    private int modCount;

    public PriorityQueue() { this(11, null); }
    public PriorityQueue(int capacity) { this(capacity, null); }
    public PriorityQueue(Comparator<? super E> order) { this(11, order); }
    public PriorityQueue(PriorityQueue<? extends E> source) { this((Collection<? extends E>) source); }
    public PriorityQueue(SortedSet<? extends E> source) { this((Collection<? extends E>) source); }

    public PriorityQueue(int capacity, Comparator<? super E> order) {
        if (capacity < 1) throw new IllegalArgumentException();
        this.order = order;
        heap = new Object[capacity];
    }

    public PriorityQueue(Collection<? extends E> source) {
        this(source.size() + 1, (Comparator<? super E>) (source instanceof PriorityQueue<?> queue ? queue.order
                : source instanceof SortedSet<?> set ? set.comparator() : null));
        for (E element : source) heap[size++] = Objects.requireNonNull(element);
        heapify();
    }

    private void heapify() {
        for (int i = size / 2 - 1; i >= 0; i--) sink(i, heap[i]);
    }

    private int compare(Object a, Object b) { return Collections.compare(order, (E) a, (E) b); }

    private void rise(int at, Object element) {
        for (int parent; at > 0 && compare(element, heap[parent = at - 1 >> 1]) < 0; at = parent) {
            heap[at] = heap[parent];
        }
        heap[at] = element;
    }

    private void sink(int at, Object element) {
        while (at < size >> 1) {
            int child = 2 * at + 1;
            if (child + 1 < size && compare(heap[child], heap[child + 1]) > 0) child++;
            if (compare(element, heap[child]) <= 0) break;
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = element;
    }

    public int size() { return size; }
    public Comparator<? super E> comparator() { return order; }
    public E peek() { return (E) heap[0]; }
    public E poll() { return size == 0 ? null : removeAt(0); }

    public boolean offer(E element) {
        Objects.requireNonNull(element);
        modCount++;
        if (order == null && size == 0) element = (E) (Comparable<?>) element;
        if (size == heap.length) heap = Arrays.copyOf(heap, 2 * size);
        rise(size, element);
        size++;
        return true;
    }

    private E removeAt(int at) {
        Object removed = heap[at];
        Object last = heap[--size];
        heap[size] = null;
        modCount++;
        if (at < size) {
            sink(at, last);
            if (heap[at] == last) rise(at, last);
        }
        return (E) removed;
    }

    public boolean add(E element) { return offer(element); }
    public boolean removeIf(Predicate<? super E> unwanted) { return filter(unwanted); }
    public boolean removeAll(Collection<?> elements) { return filter(among(elements, true)); }
    public boolean retainAll(Collection<?> elements) { return filter(among(elements, false)); }

    public void forEach(Consumer<? super E> action) {
        int expected = modCount;
        super.forEach(action);
        Collections.checkUnchanged(modCount, expected);
    }

    private boolean filter(Predicate<? super E> unwanted) {
        Objects.requireNonNull(unwanted);
        ArrayList<E> kept = new ArrayList<>(this);
        int expected = ++modCount;
        boolean changed = kept.removeIf(unwanted);
        Collections.checkUnchanged(modCount, expected);
        if (!changed) return false;
        for (int i = 0; i < size; i++) heap[i] = i < kept.size() ? kept.get(i) : null;
        size = kept.size();
        heapify();
        return true;
    }

    public void clear() {
        while (size > 0) heap[--size] = null;
        modCount++;
    }

    public Iterator<E> iterator() { return new Cursor(); }

    private final class Cursor implements Iterator<E> {
        private int next;
        private Object current;
        /** Elements that a removal lifted into the part already visited. They come last. */
        private final ArrayList<Object> missed = new ArrayList<>();
        private boolean currentWasMissed;
        private int expected = modCount;

        public boolean hasNext() { return next < size || !missed.isEmpty(); }

        public E next() {
            Collections.checkStep(modCount, expected, hasNext());
            currentWasMissed = next >= size;
            current = currentWasMissed ? missed.remove(0) : heap[next++];
            return (E) current;
        }

        public void remove() {
            Collections.checkUnchanged(modCount, expected);
            if (current == null) throw new IllegalStateException();
            int at = currentWasMissed ? 0 : next - 1;
            while (heap[at] != current) at++;
            Object last = heap[size - 1];
            boolean rises = at > 0 && at < size - 1 && compare(last, heap[at - 1 >> 1]) < 0;
            removeAt(at);
            if (!currentWasMissed && rises) missed.add(last);
            else if (!currentWasMissed) next--;
            current = null;
            expected = modCount;
        }
    }
}
