package java.util;

import java.util.function.Consumer;

public class LinkedHashSet<E> extends HashSet<E> implements SequencedSet<E> {
    public LinkedHashSet() { super(new LinkedHashMap<>()); }
    public LinkedHashSet(int capacity) { super(new LinkedHashMap<>(capacity)); }
    public LinkedHashSet(int capacity, float loadFactor) { super(new LinkedHashMap<>(capacity, loadFactor)); }

    public LinkedHashSet(Collection<? extends E> source) {
        this();
        addAll(source);
    }

    public static <E> LinkedHashSet<E> newLinkedHashSet(int count) {
        return new LinkedHashSet<>(HashMap.capacityFor(count, "elements"));
    }

    private LinkedHashMap<E, Object> map() { return (LinkedHashMap<E, Object>) map; }

    public void addFirst(E element) { map().putFirst(element, Boolean.TRUE); }
    public void addLast(E element) { map().putLast(element, Boolean.TRUE); }

    public SequencedSet<E> reversed() {
        return new SequencedViews.Keys<>((AbstractMap<E, Object>) map().reversed()) {
            public boolean add(E element) { return LinkedHashSet.this.add(element); }
            public void addFirst(E element) { LinkedHashSet.this.addLast(element); }
            public void addLast(E element) { LinkedHashSet.this.addFirst(element); }
            public void forEach(Consumer<? super E> action) { iterator().forEachRemaining(action); }
            public SequencedSet<E> reversed() { return LinkedHashSet.this; }
        };
    }
}
