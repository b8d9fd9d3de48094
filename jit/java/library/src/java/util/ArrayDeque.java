package java.util;

import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import unbar.Native;

/**
 * A ring with at least one empty slot. Its iterators notice a change only when they meet an empty slot, so the ring's
 * lengths, and the side that closes a gap, are chosen to let the same changes pass as in the JDK.
 */
public class ArrayDeque<E> extends AbstractCollection<E> implements Deque<E>, Cloneable, Serializable {
    private Object[] ring;
    private int head;
    private int size;

    public ArrayDeque() { this(16); }
    public ArrayDeque(int capacity) { ring = new Object[Math.max(capacity, 0) + 1]; }

    public ArrayDeque(Collection<? extends E> source) {
        this(source.size());
        for (E element : source) addLast(element);
    }

    private int slot(int index) { return head + index < ring.length ? head + index : head + index - ring.length; }
    private int wrapped(int slot) { return slot < 0 ? slot + ring.length : slot == ring.length ? 0 : slot; }
    private E last() { return size == 0 ? null : (E) ring[slot(size - 1)]; }

    private void grow(int least) {
        Object[] old = ring;
        int extra = Math.max(least, old.length < 64 ? old.length + 2 : old.length / 2);
        ring = Arrays.copyOf(old, old.length + extra);
        if (head + size < old.length) return;
        Native.arraycopy(old, head, ring, head + extra, old.length - head);
        Arrays.fill(ring, head, head + extra, null);
        head += extra;
    }

    public int size() { return size; }
    public boolean isEmpty() { return size == 0; }
    public boolean add(E element) { addLast(element); return true; }
    public E peekFirst() { return (E) ring[head]; }
    public E peekLast() { return last(); }
    public E getFirst() { return Collections.present((E) ring[head]); }
    public E getLast() { return Collections.present(last()); }
    public E removeFirst() { return Collections.present(pollFirst()); }
    public E removeLast() { return Collections.present(pollLast()); }
    public boolean remove(Object element) { return removeFirstOccurrence(element); }
    public boolean removeFirstOccurrence(Object element) { return removeNext(new Cursor(0, 1), element); }
    public boolean removeLastOccurrence(Object element) { return removeNext(new Cursor(size - 1, -1), element); }
    public boolean removeIf(Predicate<? super E> unwanted) { return filter(Objects.requireNonNull(unwanted)); }
    public boolean removeAll(Collection<?> elements) { return filter(among(elements, true)); }
    public boolean retainAll(Collection<?> elements) { return filter(among(elements, false)); }
    public Iterator<E> iterator() { return new Cursor(0, 1); }
    public Iterator<E> descendingIterator() { return new Cursor(size - 1, -1); }

    public void addFirst(E element) {
        Objects.requireNonNull(element);
        head = (head == 0 ? ring.length : head) - 1;
        ring[head] = element;
        if (++size == ring.length) grow(1);
    }

    public void addLast(E element) {
        ring[slot(size)] = Objects.requireNonNull(element);
        if (++size == ring.length) grow(1);
    }

    public boolean addAll(Collection<? extends E> source) {
        int before = size;
        int lacking = size + source.size() + 1 - ring.length;
        if (lacking > 0) grow(lacking);
        source.forEach(this::addLast);
        return size > before;
    }

    public E pollFirst() {
        if (size == 0) return null;
        E element = (E) ring[head];
        ring[head] = null;
        head = slot(1);
        size--;
        return element;
    }

    public E pollLast() {
        if (size == 0) return null;
        int last = slot(--size);
        E element = (E) ring[last];
        ring[last] = null;
        return element;
    }

    public void clear() {
        while (size > 0) ring[slot(--size)] = null;
        head = 0;
    }

    public void forEach(Consumer<? super E> action) {
        Objects.requireNonNull(action);
        Object[] walked = ring;
        int end = slot(size);
        for (int at = head; at != end; at = at + 1 == walked.length ? 0 : at + 1) action.accept((E) walked[at]);
        Collections.checkUnchanged(slot(size), end);
    }

    /** The predicate may read this deque or throw, so nothing moves until it has seen every element. */
    private boolean filter(Predicate<? super E> unwanted) {
        int end = slot(size);
        Object[] kept = new Object[size];
        int count = 0;
        for (Cursor all = new Cursor(0, 1); all.hasNext(); ) {
            E element = all.next();
            if (!unwanted.test(element)) kept[count++] = element;
        }
        Collections.checkUnchanged(slot(size), end);
        for (int i = 0; i < size; i++) ring[slot(i)] = i < count ? kept[i] : null;
        size = count;
        return count < kept.length;
    }

    /** Closes a gap by moving the shorter side. Returns the direction in which that side moved. */
    private int close(int gap) {
        int index = wrapped(gap - head);
        if (index >= size) throw new ConcurrentModificationException();
        int direction = index < --size - index ? 1 : -1;
        for (int last = direction > 0 ? 0 : size; index != last; index -= direction) {
            ring[slot(index)] = ring[slot(index - direction)];
        }
        ring[slot(index)] = null;
        if (direction > 0) head = slot(1);
        return direction;
    }

    public ArrayDeque<E> clone() {
        ArrayDeque<E> twin = (ArrayDeque<E>) Native.copy(this);
        twin.ring = ring.clone();
        return twin;
    }

    private final class Cursor implements Iterator<E> {
        private final int step;
        private int next;
        private int last = -1;
        private int remaining = size;

        Cursor(int index, int step) {
            next = slot(index);
            this.step = step;
        }

        public boolean hasNext() { return remaining > 0; }

        public E next() {
            if (remaining <= 0) throw new NoSuchElementException();
            E element = (E) ring[next];
            if (element == null) throw new ConcurrentModificationException();
            last = next;
            next = wrapped(next + step);
            remaining--;
            return element;
        }

        public void remove() {
            if (last < 0) throw new IllegalStateException();
            if (close(last) != step) next = wrapped(next - step);
            last = -1;
        }
    }
}
