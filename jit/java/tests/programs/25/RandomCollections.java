import static support.Trial.*;

import java.io.Serializable;
import java.util.*;
import java.util.function.*;

/**
 * Drives each collection with random operations. Every view and iterator that an operation returns is driven too,
 * in turn with the collection behind it, so stale views and concurrent changes come up by themselves.
 */
@SuppressWarnings({"unchecked", "rawtypes"})
public class RandomCollections {
    enum Few { A, B { }, C, D, E, F, G, H, I, J, K, L }

    enum Many {
        A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, C0, C1, C2, C3, C4, C5, C6, C7,
        C8, C9, D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, E0, E1, E2, E3, E4, E5, E6, E7, E8, E9, F0, F1, F2, F3, F4, F5,
        F6, F7, F8, F9, G0, G1, G2, G3, G4, G5, G6, G7, G8, G9
    }

    static class OwnList extends AbstractList<Object> {
        final List<Object> list = new ArrayList<>(some());

        public int size() { return list.size(); }
        public Object get(int index) { return list.get(index); }
        public Object set(int index, Object element) { return list.set(index, element); }
        public void add(int index, Object element) { list.add(index, element); modCount++; }
        public Object remove(int index) { Object old = list.remove(index); modCount++; return old; }
    }

    static class OwnChain extends AbstractSequentialList<Object> {
        final List<Object> list = new LinkedList<>(some());

        public int size() { return list.size(); }

        public ListIterator<Object> listIterator(int index) {
            ListIterator<Object> cursor = list.listIterator(index);
            return new ListIterator<>() {
                public boolean hasNext() { return cursor.hasNext(); }
                public boolean hasPrevious() { return cursor.hasPrevious(); }
                public Object next() { return cursor.next(); }
                public Object previous() { return cursor.previous(); }
                public int nextIndex() { return cursor.nextIndex(); }
                public int previousIndex() { return cursor.previousIndex(); }
                public void set(Object element) { cursor.set(element); }
                public void add(Object element) { cursor.add(element); modCount++; }
                public void remove() { cursor.remove(); modCount++; }
            };
        }
    }

    static class OwnSet extends AbstractSet<Object> {
        final Set<Object> set = new TreeSet<>(some());

        public int size() { return set.size(); }
        public Iterator<Object> iterator() { return set.iterator(); }
        public boolean contains(Object element) { return set.contains(element); }
        public boolean add(Object element) { return set.add(element); }
    }

    static class OwnMap extends AbstractMap<Object, Object> {
        final Map<Object, Object> map = filled(new LinkedHashMap<>());

        public Set<Entry<Object, Object>> entrySet() { return map.entrySet(); }
        public Object put(Object key, Object value) { return map.put(key, value); }
    }

    static class Lru extends LinkedHashMap<Object, Object> {
        Lru() { super(4, 0.75f, true); }

        protected boolean removeEldestEntry(Map.Entry<Object, Object> eldest) { return size() > 5; }
    }

    static final int KINDS = 49;
    static final int STEPS = 30;
    static final Comparator<Object> BY_TEXT = Comparator.comparing(String::valueOf);

    /** The elements of this round, or null for integers. */
    static Object[] constants;
    static Object root;
    static Subject subject;
    /** The operation in hand and its operands. */
    static StringBuilder line;

    static <T> T noted(T operand) {
        line.append(' ').append(operand);
        return operand;
    }

    static Object ordinary() { return constants != null ? any(constants) : below(12) + (oneIn(6) ? 16 * below(4) : 0); }
    static Object element() { return noted(oneIn(12) ? any(null, "foreign") : ordinary()); }
    static Object bound() { return noted(oneIn(12) ? null : ordinary()); }
    static Object value() { return noted(oneIn(8) ? null : below(4)); }
    static Object addend() { return root instanceof Map ? Map.entry(ordinary(), 1) : element(); }
    static int place() { return noted(index(root instanceof Collection all ? all.size() : 4)); }
    static boolean flag() { return noted(oneIn(2)); }

    static List<Object> some() {
        List<Object> elements = new ArrayList<>();
        for (int count = below(9); count > 0; count--) elements.add(ordinary());
        return elements;
    }

    static <M extends Map> M filled(M map) {
        for (Object key : some()) map.put(key, below(4));
        return map;
    }

    static Collection other() {
        List<Object> elements = some();
        if (oneIn(8)) elements.add(any(null, "foreign"));
        return noted(subject.it == root && oneIn(12) ? null : oneIn(2) ? elements : new LinkedHashSet<>(elements));
    }

    /** Now and then a function is null, throws, or changes the collection. */
    static <F> F function(F function) { return noted(subject.it == root && oneIn(12)) ? null : function; }

    static Runnable mischief() {
        int[] calls = {noted(oneIn(4) ? 1 + below(3) : 0)};
        boolean throwing = flag();
        Object added = ordinary();
        return () -> {
            if (--calls[0] != 0) return;
            if (throwing) throw new ArithmeticException("planted");
            if (root instanceof Map map) map.put(added, 9);
            else ((Collection) root).add(added);
        };
    }

    static BiFunction remapping() {
        Runnable mischief = subject.it == root ? mischief() : () -> { };
        Object result = value();
        return function((BiFunction) (a, b) -> { mischief.run(); return result; });
    }

    static Object make(int kind) {
        constants = kind == 0 || kind == 1 ? Few.values() : kind == 2 || kind == 3 ? Many.values() : null;
        Comparator order = any(null, null, Comparator.reverseOrder(), BY_TEXT);
        return switch (kind) {
            case 0 -> filled(new EnumMap<>(Few.class));
            case 1 -> any(EnumSet.noneOf(Few.class), EnumSet.allOf(Few.class), EnumSet.of(Few.B, Few.K));
            case 2 -> new EnumMap(filled(new EnumMap<>(Many.class)));
            case 3 -> EnumSet.complementOf(EnumSet.range(Many.values()[below(9)], Many.values()[58 + below(12)]));
            case 4, 5 -> new ArrayList<>(some());
            case 6, 7 -> new LinkedList<>(some());
            case 8 -> new Vector<>(some());
            case 9 -> { Stack<Object> stack = new Stack<>(); stack.addAll(some()); yield stack; }
            case 10 -> Arrays.asList(some().toArray());
            case 11 -> new OwnList();
            case 12 -> List.copyOf(some());
            case 13 -> any(List.of(), List.of(1), List.of(1, 2));
            case 14 -> Collections.emptyList();
            case 15 -> Collections.singletonList(ordinary());
            case 16 -> Collections.nCopies(below(4), ordinary());
            case 17, 18 -> new ArrayDeque<>(some());
            case 19 -> new PriorityQueue<>(some());
            case 20 -> new PriorityQueue<>(order);
            case 21 -> new HashSet<>(some());
            case 22, 23 -> new LinkedHashSet<>(some());
            case 24, 25 -> { Set<Object> set = new TreeSet<>(order); set.addAll(some()); yield set; }
            case 26 -> new OwnSet();
            // Larger ones have no fixed order.
            case 27 -> oneIn(3) ? Set.of() : Set.of(ordinary());
            case 28 -> oneIn(3) ? Map.of() : Map.of(ordinary(), 1);
            case 29 -> Collections.emptySet();
            case 30 -> Collections.singleton(ordinary());
            case 31 -> Collections.emptyMap();
            case 32 -> Collections.singletonMap(ordinary(), 1);
            case 33 -> filled(new HashMap<>(below(5)));
            case 34 -> new HashMap<>(filled(new TreeMap<>()));
            case 35, 36 -> filled(new LinkedHashMap<>());
            case 37 -> filled(new Lru());
            case 38, 39, 40 -> filled(new TreeMap<>(order));
            case 41 -> filled(new Hashtable<>(below(5)));
            case 42 -> new Hashtable<>(filled(new TreeMap<>()));
            case 43 -> Collections.synchronizedList(new ArrayList<>(some()));
            case 44 -> Collections.synchronizedList(new LinkedList<>(some()));
            case 45 -> Collections.synchronizedSet(new TreeSet<>(some()));
            case 46 -> Collections.synchronizedMap(filled(oneIn(2) ? new TreeMap<>() : new LinkedHashMap<>()));
            case 47 -> new OwnChain();
            default -> new OwnMap();
        };
    }

    static Object done(Runnable action) {
        action.run();
        return "done";
    }

    static int choose(String family, int count) {
        int choice = below(count);
        line.append(family).append(choice);
        return choice;
    }

    static String markers(Object it) {
        return (it instanceof RandomAccess ? "R" : "") + (it instanceof Serializable ? "S" : "")
                + (it instanceof Cloneable ? "C" : "") + (it instanceof Set ? " set" : "")
                + (it instanceof List ? " list" : "") + (it instanceof Queue ? " queue" : "")
                + (it instanceof SequencedCollection || it instanceof SequencedMap ? " sequenced" : "")
                + (it instanceof SortedSet || it instanceof SortedMap ? " sorted" : "")
                + (it instanceof TreeSet || it instanceof TreeMap ? " tree" : "");
    }

    /** An entry is used at once, since what it does after a change of its map is not specified. */
    static Object used(Object result) {
        if (!(result instanceof Map.Entry entry)) return result;
        line.append(' ').append(entry).append(markers(entry)).append(entry.equals(new AbstractMap.SimpleEntry(entry)));
        return oneIn(2) ? entry.setValue(value()) : "entry";
    }

    static Object onIterator(Iterator it) {
        return switch (choose("iterator", subject.path.endsWith("list14") ? 10 : 5)) {
            case 0 -> it.hasNext();
            case 1, 2, 3 -> it.next();
            // Removing through a stale iterator can wreck the JDK's ArrayDeque.
            case 4 -> (root instanceof ArrayDeque ? it.next() : "") + " " + done(it::remove);
            case 5, 6 -> ((ListIterator) it).previous();
            case 7 -> ((ListIterator) it).hasPrevious() + " " + ((ListIterator) it).nextIndex();
            case 8 -> done(() -> ((ListIterator) it).set(element()));
            default -> done(() -> ((ListIterator) it).add(element()));
        };
    }

    static Object onCollection(Collection it) {
        Supplier<Object> member = () -> root instanceof Map && oneIn(2)
                ? new AbstractMap.SimpleEntry<>(element(), value()) : element();
        return switch (choose("collection", 22)) {
            case 0 -> it.size() + " " + it.isEmpty();
            case 1, 2, 3 -> it.add(addend());
            case 4 -> it.remove(member.get());
            case 5 -> it.contains(member.get());
            case 6 -> it.containsAll(other());
            case 7 -> it.addAll(root instanceof Map ? List.of(addend()) : other());
            case 8 -> it.removeAll(other());
            case 9 -> it.retainAll(other());
            case 10 -> oneIn(3) ? done(it::clear) : it.toString();
            case 11 -> Arrays.toString(oneIn(2) ? it.toArray() : it.toArray(new Object[] {1, 2, 3, 4}));
            case 12 -> {
                Runnable mischief = mischief();
                // What a failed removeIf leaves of an ArrayDeque is not specified.
                yield it.removeIf(function((Predicate) e -> {
                    if (!(root instanceof ArrayDeque)) mischief.run();
                    return String.valueOf(e).contains("1");
                }));
            }
            case 13 -> {
                Runnable mischief = mischief();
                yield done(() -> it.forEach(function((Consumer) e -> mischief.run())));
            }
            case 14 -> {
                Collection twin = it instanceof List ? new ArrayList<>(it) : new LinkedHashSet<>(it);
                if (flag() && twin.remove(ordinary())) twin.add(element());
                boolean hasHash = (it instanceof List || it instanceof Set) && constants == null;
                yield it.equals(twin) + " " + twin.equals(it) + " " + (hasHash ? it.hashCode() : 0);
            }
            case 15 -> it instanceof List list ? Collections.unmodifiableList(list)
                    : it instanceof Set set ? Collections.unmodifiableSet(set) : Collections.unmodifiableCollection(it);
            case 16 -> Collections.frequency(it, element()) + " " + Collections.disjoint(it, other());
            case 17 -> Collections.addAll(it, addend(), addend());
            case 18 -> Collections.max(it, BY_TEXT).toString();
            default -> it.iterator();
        };
    }

    static Object onSequence(SequencedCollection it) {
        return switch (choose("sequence", 8)) {
            case 0 -> it.getFirst();
            case 1 -> it.getLast();
            case 2 -> it.removeFirst();
            case 3 -> it.removeLast();
            case 4 -> done(() -> it.addFirst(addend()));
            case 5 -> done(() -> it.addLast(addend()));
            default -> it.reversed();
        };
    }

    static Object onList(List it) {
        return switch (choose("list", 17)) {
            case 0 -> it.get(place());
            case 1 -> it.set(place(), element());
            case 2 -> done(() -> it.add(place(), element()));
            case 3 -> it.remove(place());
            case 4 -> it.addAll(place(), other());
            case 5 -> it.indexOf(element()) + " " + it.lastIndexOf(element());
            case 6 -> done(() -> it.sort(flag() ? null : BY_TEXT));
            case 7 -> done(() -> it.replaceAll(function((UnaryOperator) e -> e instanceof Integer n ? n / 2 : e)));
            case 8 -> done(() -> Collections.reverse(it));
            case 9 -> done(() -> Collections.rotate(it, place()));
            case 10 -> done(() -> Collections.shuffle(it, new Random(place())));
            case 11 -> done(() -> Collections.swap(it, place(), place()));
            case 12 -> oneIn(3) ? done(() -> Collections.fill(it, element())) : List.copyOf(it) == it;
            case 13 -> Collections.binarySearch(it, element(), BY_TEXT);
            case 14 -> flag() ? it.listIterator() : it.listIterator(place());
            default -> it.subList(noted(below(3)), place());
        };
    }

    static Object onVector(Vector it) {
        return switch (choose("vector", it instanceof Stack ? 12 : 8)) {
            case 0 -> it.elementAt(place());
            case 1 -> done(() -> it.setElementAt(element(), place()));
            case 2 -> done(() -> it.insertElementAt(element(), place()));
            case 3 -> done(() -> it.removeElementAt(place()));
            case 4 -> it.removeElement(element());
            case 5 -> it.firstElement() + " " + it.lastElement() + " " + it.elements().nextElement();
            case 6 -> it.indexOf(element(), place()) + " " + it.lastIndexOf(element(), place());
            case 7 -> done(() -> it.setSize(place()));
            case 8 -> ((Stack) it).push(element());
            case 9 -> ((Stack) it).pop();
            case 10 -> ((Stack) it).peek();
            default -> ((Stack) it).search(element());
        };
    }

    static Object onQueue(Queue it) {
        Deque deque = it instanceof Deque both ? both : null;
        return switch (choose("queue", deque == null ? 6 : 15)) {
            case 0, 1 -> it.offer(element());
            case 2 -> it.poll();
            case 3 -> it.remove();
            case 4 -> it.peek();
            case 5 -> it.element();
            case 6 -> flag() ? deque.offerFirst(element()) : deque.offerLast(element());
            case 7 -> flag() ? deque.pollFirst() : deque.pollLast();
            case 8 -> deque.peekFirst() + " " + deque.peekLast();
            case 9, 10 -> done(() -> deque.push(element()));
            case 11 -> deque.pop();
            case 12 -> deque.removeFirstOccurrence(element());
            case 13 -> deque.removeLastOccurrence(element());
            default -> deque.descendingIterator();
        };
    }

    static Object onNavigableSet(NavigableSet it) {
        return switch (choose("navigable", 11)) {
            case 0 -> it.first() + " " + it.last();
            case 1 -> flag() ? it.lower(element()) : it.floor(element());
            case 2 -> flag() ? it.higher(element()) : it.ceiling(element());
            case 3 -> flag() ? it.pollFirst() : it.pollLast();
            case 4 -> it.descendingSet();
            case 5 -> it.descendingIterator();
            case 6 -> flag() ? it.headSet(bound()) : it.headSet(bound(), flag());
            case 7 -> flag() ? it.tailSet(bound()) : it.tailSet(bound(), flag());
            case 8 -> flag() ? it.subSet(bound(), bound()) : it.subSet(bound(), flag(), bound(), flag());
            case 9 -> new TreeSet<>(it).toString();
            default -> (it.comparator() == null) + " " + (it.comparator() == Collections.reverseOrder());
        };
    }

    static Object onMap(Map it) {
        return switch (choose("map", 30)) {
            case 0 -> it.size() + " " + it.isEmpty();
            case 1, 2 -> it.put(element(), value());
            case 3 -> it.get(element());
            case 4 -> it.getOrDefault(element(), "none");
            case 5 -> it.containsKey(element());
            case 6 -> it.containsValue(value());
            case 7 -> it.remove(element());
            case 8 -> it.remove(element(), value());
            case 9 -> it.putIfAbsent(element(), value());
            case 10 -> it.replace(element(), value());
            case 11 -> it.replace(element(), value(), value());
            case 12 -> it.compute(element(), remapping());
            case 13 -> it.computeIfPresent(element(), remapping());
            case 14 -> it.merge(element(), value(), remapping());
            case 15 -> {
                BiFunction make = remapping();
                yield it.computeIfAbsent(element(), make == null ? null : key -> make.apply(key, key));
            }
            case 16 -> done(() -> it.replaceAll(function((BiFunction) (key, old) -> key.toString().length())));
            case 17 -> {
                Runnable mischief = mischief();
                yield done(() -> it.forEach(function((BiConsumer) (key, value) -> mischief.run())));
            }
            case 18 -> done(() -> it.putAll(noted(filled(oneIn(2) ? new TreeMap<>() : new LinkedHashMap<>()))));
            case 19 -> oneIn(3) ? done(it::clear) : it.toString();
            case 20, 21 -> {
                Map twin = new LinkedHashMap<>(it);
                if (flag() && !twin.isEmpty()) twin.put(element(), twin.remove(twin.keySet().iterator().next()));
                yield it.equals(twin) + " " + twin.equals(it) + " " + (constants == null ? it.hashCode() : 0)
                        + " " + it.keySet().equals(twin.keySet()) + " " + it.entrySet().equals(twin.entrySet());
            }
            case 22 -> flag() ? Collections.unmodifiableMap(it) : it != root || it.values().equals(it.values());
            case 23, 24 -> it.keySet();
            case 25, 26 -> it.values();
            default -> it.entrySet();
        };
    }

    static Object onSequencedMap(SequencedMap it) {
        return switch (choose("sequencedMap", 9)) {
            case 0 -> flag() ? it.firstEntry() : it.lastEntry();
            case 1 -> flag() ? it.pollFirstEntry() : it.pollLastEntry();
            case 2 -> it.putFirst(element(), value());
            case 3 -> it.putLast(element(), value());
            case 4 -> it.sequencedKeySet();
            case 5 -> it.sequencedValues();
            case 6 -> it.sequencedEntrySet();
            default -> it.reversed();
        };
    }

    static Object onNavigableMap(NavigableMap it) {
        return switch (choose("navigableMap", 11)) {
            case 0 -> it.firstKey() + " " + it.lastKey();
            case 1 -> flag() ? it.lowerEntry(element()) : it.floorEntry(element());
            case 2 -> flag() ? it.higherEntry(element()) : it.ceilingEntry(element());
            case 3 -> flag() ? it.lowerKey(element()) : it.floorKey(element());
            case 4 -> flag() ? it.higherKey(element()) : it.ceilingKey(element());
            case 5 -> it.descendingMap();
            case 6 -> flag() ? it.navigableKeySet() : it.descendingKeySet();
            case 7 -> flag() ? it.headMap(bound()) : it.headMap(bound(), flag());
            case 8 -> flag() ? it.tailMap(bound()) : it.tailMap(bound(), flag());
            case 9 -> flag() ? it.subMap(bound(), bound()) : it.subMap(bound(), flag(), bound(), flag());
            default -> new TreeMap<>(it).toString();
        };
    }

    static Object cloned(Object it) {
        return it instanceof ArrayList a ? a.clone() : it instanceof LinkedList a ? a.clone()
                : it instanceof Vector a ? a.clone() : it instanceof ArrayDeque a ? a.clone()
                : it instanceof HashSet a ? a.clone() : it instanceof TreeSet a ? a.clone()
                : it instanceof EnumSet a ? a.clone() : it instanceof HashMap a ? a.clone()
                : it instanceof TreeMap a ? a.clone() : it instanceof Hashtable a ? a.clone()
                : it instanceof EnumMap a ? a.clone() : it;
    }

    static Object step(Object it) {
        if (it instanceof Iterator iterator) return onIterator(iterator);
        if (it instanceof NavigableMap map && oneIn(3)) return onNavigableMap(map);
        if (it instanceof SequencedMap map && oneIn(4)) return onSequencedMap(map);
        if (it instanceof Map map) return onMap(map);
        if (it instanceof NavigableSet set && oneIn(3)) return onNavigableSet(set);
        if (it instanceof Vector vector && oneIn(4)) return onVector(vector);
        if (it instanceof Queue queue && oneIn(3)) return onQueue(queue);
        if (it instanceof SequencedCollection sequence && oneIn(4)) return onSequence(sequence);
        return it instanceof List list && oneIn(2) ? onList(list) : onCollection((Collection) it);
    }

    /** Something to drive, and the operations that led to it. */
    record Subject(Object it, String path) { }

    static void round(int number) {
        // Each round has a seed of its own, so that one difference does not hide the next.
        long nextSeed = RANDOM.nextLong();
        root = make(number % KINDS);
        if (oneIn(4)) root = cloned(root);
        System.out.println("round " + number + ": " + root + " " + markers(root));
        List<Subject> subjects = new ArrayList<>(List.of(new Subject(root, "kind" + number % KINDS)));
        for (int i = 0; i < STEPS; i++) {
            subject = subjects.get(oneIn(2) ? subjects.size() - 1 : below(subjects.size()));
            line = new StringBuilder(subject.path).append('.');
            Object result;
            try {
                result = used(step(subject.it));
                if (result instanceof Collection || result instanceof Map || result instanceof Iterator) {
                    subjects.add(new Subject(result, line.toString().split(" ")[0]));
                    result = result instanceof Iterator ? "iterator" : markers(result);
                }
            } catch (RuntimeException thrown) {
                result = describe(thrown);
            }
            System.out.println(line + " -> " + result + " in " + root);
        }
        RANDOM.setSeed(nextSeed);
    }

    public static void main(String[] args) {
        for (int number = 0, rounds = start(args, 2 * KINDS); number < rounds; number++) round(number);
    }
}
