import java.util.*;
import java.util.function.Consumer;

/** Which of a subclass's overrides each constructor and method of a collection calls. */
@SuppressWarnings({"unchecked", "rawtypes"})
public class Subclasses {
    static final StringBuilder CALLS = new StringBuilder();
    static final List<Integer> SOME = List.of(3, 1, 2);
    static final Map<Integer, Integer> PAIRS = new TreeMap<>(Map.of(1, 1, 2, 2, 3, 3));

    static void saw(String call) { CALLS.append(' ').append(call); }

    static class Array extends ArrayList {
        Array() { super(SOME); }
        public boolean add(Object e) { saw("add"); return super.add(e); }
        public void add(int i, Object e) { saw("insert"); super.add(i, e); }
        public boolean addAll(Collection c) { saw("addAll"); return super.addAll(c); }
        public Object get(int i) { saw("get"); return super.get(i); }
        public Object set(int i, Object e) { saw("set"); return super.set(i, e); }
        public Object remove(int i) { saw("removeAt"); return super.remove(i); }
        public boolean remove(Object e) { saw("remove"); return super.remove(e); }
        protected void removeRange(int from, int to) { saw("removeRange"); super.removeRange(from, to); }
    }

    static class Linked extends LinkedList {
        Linked() { super(SOME); }
        public boolean add(Object e) { saw("add"); return super.add(e); }
        public void add(int i, Object e) { saw("insert"); super.add(i, e); }
        public void addFirst(Object e) { saw("addFirst"); super.addFirst(e); }
        public void addLast(Object e) { saw("addLast"); super.addLast(e); }
        public boolean addAll(Collection c) { saw("addAll"); return super.addAll(c); }
        public Object get(int i) { saw("get"); return super.get(i); }
        public Object getFirst() { saw("getFirst"); return super.getFirst(); }
        public Object removeFirst() { saw("removeFirst"); return super.removeFirst(); }
        public Object pollFirst() { saw("pollFirst"); return super.pollFirst(); }
        public boolean remove(Object e) { saw("remove"); return super.remove(e); }
    }

    static class Pile extends Stack {
        Pile() { addAll(SOME); }
        public boolean add(Object e) { saw("add"); return super.add(e); }
        public void addElement(Object e) { saw("addElement"); super.addElement(e); }
        public void insertElementAt(Object e, int i) { saw("insertElementAt"); super.insertElementAt(e, i); }
        public Object get(int i) { saw("get"); return super.get(i); }
        public Object set(int i, Object e) { saw("set"); return super.set(i, e); }
        public Object remove(int i) { saw("removeAt"); return super.remove(i); }
        public void removeElementAt(int i) { saw("removeElementAt"); super.removeElementAt(i); }
        public Object peek() { saw("peek"); return super.peek(); }
    }

    static class Ring extends ArrayDeque {
        Ring() { super(SOME); }
        public boolean add(Object e) { saw("add"); return super.add(e); }
        public void addFirst(Object e) { saw("addFirst"); super.addFirst(e); }
        public void addLast(Object e) { saw("addLast"); super.addLast(e); }
        public Object getFirst() { saw("getFirst"); return super.getFirst(); }
        public Object removeFirst() { saw("removeFirst"); return super.removeFirst(); }
        public Object pollFirst() { saw("pollFirst"); return super.pollFirst(); }
        public boolean remove(Object e) { saw("remove"); return super.remove(e); }
    }

    static class Heap extends PriorityQueue {
        Heap() { super(SOME); }
        public boolean add(Object e) { saw("add"); return super.add(e); }
        public boolean offer(Object e) { saw("offer"); return super.offer(e); }
        public Object poll() { saw("poll"); return super.poll(); }
        public void clear() { saw("clear"); super.clear(); }
    }

    static class Hashed extends LinkedHashSet {
        Hashed() { super(SOME); }
        public boolean add(Object e) { saw("add"); return super.add(e); }
        public boolean addAll(Collection c) { saw("addAll"); return super.addAll(c); }
        public boolean remove(Object e) { saw("remove"); return super.remove(e); }
        public boolean contains(Object e) { saw("contains"); return super.contains(e); }
    }

    static class Sorted extends TreeSet {
        Sorted() { super(new TreeSet<>(SOME)); }
        public boolean add(Object e) { saw("add"); return super.add(e); }
        public boolean addAll(Collection c) { saw("addAll"); return super.addAll(c); }
        public boolean remove(Object e) { saw("remove"); return super.remove(e); }
    }

    static class Cache extends LinkedHashMap {
        Cache() { super(PAIRS); }
        public Object put(Object k, Object v) { saw("put"); return super.put(k, v); }
        public void putAll(Map m) { saw("putAll"); super.putAll(m); }
        public Object get(Object k) { saw("get"); return super.get(k); }
        public Object remove(Object k) { saw("remove"); return super.remove(k); }
        public boolean containsKey(Object k) { saw("containsKey"); return super.containsKey(k); }
        public void clear() { saw("clear"); super.clear(); }

        protected boolean removeEldestEntry(Map.Entry eldest) {
            saw("eldest");
            return size() > 3 && super.remove(eldest.getKey()) != null;
        }
    }

    static class Tree extends TreeMap {
        Tree(Map source) { super(source); }
        public Object put(Object k, Object v) { saw("put"); return super.put(k, v); }
        public void putAll(Map m) { saw("putAll"); super.putAll(m); }
        public Object get(Object k) { saw("get"); return super.get(k); }
        public Object remove(Object k) { saw("remove"); return super.remove(k); }
        public boolean containsKey(Object k) { saw("containsKey"); return super.containsKey(k); }
        public void clear() { saw("clear"); super.clear(); }
    }

    static class Table extends Hashtable {
        Table() { super(PAIRS); }
        public Object put(Object k, Object v) { saw("put"); return super.put(k, v); }
        public void putAll(Map m) { saw("putAll"); super.putAll(m); }
        public Object get(Object k) { saw("get"); return super.get(k); }
        public Object remove(Object k) { saw("remove"); return super.remove(k); }
        public boolean containsKey(Object k) { saw("containsKey"); return super.containsKey(k); }
        public void clear() { saw("clear"); super.clear(); }
    }

    static class Keyed extends EnumMap {
        enum Key { A, B }

        Keyed() { super(Map.of(Key.A, 1)); }
        public Object put(Enum k, Object v) { saw("put"); return super.put(k, v); }
    }

    static <T> void each(T it, Consumer<T>... actions) {
        System.out.println("round " + it.getClass().getName() + ": made" + CALLS);
        for (int i = 0; i < actions.length; i++) {
            CALLS.setLength(0);
            actions[i].accept(it);
            System.out.println("round " + i + " ->" + CALLS + " in " + it);
        }
        CALLS.setLength(0);
    }

    static void onCollection(Collection it) {
        each(it, c -> c.add(4), c -> c.addAll(List.of(5, 6, 7, 8, 9)), c -> c.remove(4), c -> c.removeAll(Set.of(5)),
                c -> c.retainAll(List.of(1, 2, 3, 6, 7)), c -> c.removeIf(e -> e.equals(6)), c -> c.forEach(e -> { }),
                c -> c.toArray(), c -> c.toArray(new Object[0]), c -> Collections.addAll(c, 10, 11), c -> c.contains(1),
                c -> { Iterator i = c.iterator(); i.next(); i.remove(); }, Collection::clear,
                c -> c.addAll(new TreeSet<>(List.of(1, 2, 3, 4, 5, 6, 7, 8))));
        if (it instanceof List list) {
            each(list, l -> l.add(1, 9), l -> l.addAll(1, SOME), l -> l.addFirst(0), l -> l.addLast(0), List::getFirst,
                    List::getLast, List::removeFirst, List::removeLast, l -> l.sort(null), l -> l.replaceAll(e -> e),
                    l -> l.indexOf(2), l -> l.lastIndexOf(2), List::hashCode, l -> l.equals(SOME),
                    l -> { ListIterator i = l.listIterator(); i.next(); i.set(1); i.add(2); },
                    l -> l.subList(1, 3).add(1), l -> l.subList(1, 3).clear(), l -> l.subList(1, 3).get(0),
                    l -> Collections.swap(l, 0, 1));
        }
        if (it instanceof Queue queue) each(queue, q -> q.offer(1), Queue::peek, Queue::element, Queue::poll, Queue::remove);
        if (it instanceof Deque deque) {
            each(deque, d -> d.push(1), d -> d.offerFirst(1), d -> d.offerLast(1), Deque::pop, Deque::pollFirst,
                    Deque::peekFirst, d -> d.removeFirstOccurrence(1));
        }
        if (it instanceof Stack stack) each(stack, s -> s.push(1), Stack::pop, s -> s.search(1), Stack::firstElement);
    }

    static void onMap(Map it) {
        each(it, m -> m.getOrDefault(9, 0), m -> m.putIfAbsent(4, 4), m -> m.replace(4, 5), m -> m.replace(4, 5, 6),
                m -> m.computeIfPresent(4, (k, v) -> 7), m -> m.remove(4, 7), m -> m.computeIfAbsent(5, k -> 5),
                m -> m.compute(6, (k, v) -> 6), m -> m.merge(6, 1, (a, b) -> null), m -> m.putAll(PAIRS),
                m -> m.replaceAll((k, v) -> v), m -> m.keySet().contains(1), m -> m.keySet().remove(1),
                m -> m.entrySet().contains(Map.entry(2, 2)), m -> m.entrySet().remove(Map.entry(2, 2)),
                m -> m.values().remove(3), m -> m.keySet().clear(), m -> m.putAll(PAIRS),
                m -> m = (Map) (m instanceof HashMap h ? h.clone() : m instanceof TreeMap t ? t.clone() : m));
    }

    public static void main(String[] args) {
        onCollection(new Array());
        onCollection(new Linked());
        onCollection(new Pile());
        onCollection(new Ring());
        onCollection(new Heap());
        onCollection(new Hashed());
        onCollection(new Sorted());
        onMap(new Cache());
        onMap(new Tree(new HashMap<>(PAIRS)));
        onMap(new Table());
        each(new Keyed(), m -> m.putAll(new EnumMap<>(Map.of(Keyed.Key.B, 1))));
        each(new Tree(PAIRS), m -> m.headMap(9).put(4, 4), m -> m.headMap(9).get(4), m -> m.descendingMap().remove(4));
    }
}
