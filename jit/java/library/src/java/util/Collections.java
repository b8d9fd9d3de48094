package java.util;

import java.util.function.Consumer;
import java.util.random.RandomGenerator;

public final class Collections {
    private Collections() {}

    // Checks that the collections share

    static <T> int compare(Comparator<? super T> order, T a, T b) {
        return order == null ? ((Comparable<T>) a).compareTo(b) : order.compare(a, b);
    }

    static <T> T present(T value) {
        if (value == null) throw new NoSuchElementException();
        return value;
    }

    static void checkUnchanged(int version, int expected) {
        if (version != expected) throw new ConcurrentModificationException();
    }

    static void checkStep(int version, int expected, boolean hasElement) {
        checkUnchanged(version, expected);
        if (!hasElement) throw new NoSuchElementException();
    }

    static void checkChange(int version, int expected, boolean hasCurrent) {
        if (!hasCurrent) throw new IllegalStateException();
        checkUnchanged(version, expected);
    }

    // Algorithms

    static <T> void overwrite(List<T> list, Object[] elements) {
        ListIterator<T> cursor = list.listIterator();
        for (Object element : elements) {
            cursor.next();
            cursor.set((T) element);
        }
    }

    /** Rearranges a copy of a list that is slow to index, so that it takes linear time too. */
    private static void rearrange(List<?> list, Consumer<List<Object>> change) {
        if (list instanceof RandomAccess || list.size() < 2) {
            change.accept((List<Object>) list);
            return;
        }
        Object[] elements = list.toArray();
        change.accept(Arrays.asList(elements));
        overwrite(list, elements);
    }

    public static <T> void sort(List<T> list) { list.sort(null); }
    public static <T> void sort(List<T> list, Comparator<? super T> order) { list.sort(order); }
    public static <T> void swap(List<T> list, int i, int j) { list.set(i, list.set(j, list.get(i))); }
    public static <T> void fill(List<T> list, T value) { overwrite(list, nCopies(list.size(), value).toArray()); }
    public static void shuffle(List<?> list) { shuffle(list, new Random()); }
    public static void shuffle(List<?> list, Random random) { shuffle(list, (RandomGenerator) random); }
    public static <T> int binarySearch(List<T> list, T key) { return binarySearch(list, key, null); }
    public static <T> T min(Collection<T> elements) { return min(elements, null); }
    public static <T> T max(Collection<T> elements) { return max(elements, null); }

    public static <T> T min(Collection<T> elements, Comparator<? super T> order) {
        return extreme(elements, order, -1);
    }

    public static <T> T max(Collection<T> elements, Comparator<? super T> order) { return extreme(elements, order, 1); }
    public static <T> Comparator<T> reverseOrder() { return Comparator.reverseOrder(); }

    public static <T> Comparator<T> reverseOrder(Comparator<T> order) {
        if (order == null || order instanceof Orders.Natural) return reverseOrder();
        if (order instanceof Orders.Descending) return Comparator.naturalOrder();
        return order instanceof Orders.Reversed<T> reversed ? reversed.order : new Orders.Reversed<>(order);
    }

    public static <T> boolean addAll(Collection<? super T> target, T... elements) {
        boolean changed = false;
        for (T element : elements) changed |= target.add(element);
        return changed;
    }

    public static void reverse(List<?> list) {
        rearrange(list, copy -> {
            for (int i = 0, j = copy.size() - 1; i < j; i++, j--) swap(copy, i, j);
        });
    }

    public static void shuffle(List<?> list, RandomGenerator random) {
        rearrange(list, copy -> {
            for (int count = copy.size(); count > 1; count--) swap(copy, count - 1, random.nextInt(count));
        });
    }

    public static void rotate(List<?> list, int distance) {
        if (list.isEmpty() || distance % list.size() == 0) return;
        Object[] old = list.toArray();
        Object[] rotated = new Object[old.length];
        for (int i = 0; i < old.length; i++) rotated[Math.floorMod((long) i + distance, old.length)] = old[i];
        overwrite(list, rotated);
    }

    public static <T> int binarySearch(List<T> list, T key, Comparator<? super T> order) {
        return Arrays.search(0, list.size(), i -> compare(order, list.get(i), key));
    }

    private static <T> T extreme(Collection<T> elements, Comparator<? super T> order, int side) {
        Iterator<T> rest = elements.iterator();
        T best = rest.next();
        while (rest.hasNext()) {
            T element = rest.next();
            if (Integer.signum(compare(order, element, best)) == side) best = element;
        }
        return best;
    }

    public static int frequency(Collection<?> elements, Object wanted) {
        int count = 0;
        for (Object element : elements) if (Objects.equals(wanted, element)) count++;
        return count;
    }

    public static boolean disjoint(Collection<?> first, Collection<?> second) {
        // Which one is searched decides whose idea of equality counts, and whether a null is refused.
        boolean searchesFirst = first instanceof Set || !(second instanceof Set) && first.size() > second.size();
        Collection<?> searched = Objects.requireNonNull(searchesFirst ? first : second);
        for (Object element : searchesFirst ? second : first) if (searched.contains(element)) return false;
        return true;
    }

    public static <T> Enumeration<T> enumeration(Collection<T> source) {
        Iterator<T> elements = source.iterator();
        return new Enumeration<>() {
            public boolean hasMoreElements() { return elements.hasNext(); }
            public T nextElement() { return elements.next(); }
        };
    }

    // Collections behind a lock

    public static <T> List<T> synchronizedList(List<T> list) { return LockedCollection.OfList.of(list, null); }
    public static <T> Set<T> synchronizedSet(Set<T> set) { return new LockedCollection.OfSet<>(set, null); }
    public static <K, V> Map<K, V> synchronizedMap(Map<K, V> map) { return new LockedMap<>(map); }

    public static <T> Collection<T> synchronizedCollection(Collection<T> source) {
        return new LockedCollection.Plain<>(source, null);
    }

    // Collections that cannot change

    public static <T> List<T> emptyList() { return (List<T>) Empty.OfList.INSTANCE; }
    public static <T> Set<T> emptySet() { return (Set<T>) Empty.OfSet.INSTANCE; }
    public static <K, V> Map<K, V> emptyMap() { return (Map<K, V>) Empty.OfMap.INSTANCE; }
    public static <T> Iterator<T> emptyIterator() { return (Iterator<T>) Empty.OfIterator.INSTANCE; }
    public static <T> List<T> singletonList(T element) { return new Singleton.OfList<>(element); }
    public static <T> Set<T> singleton(T element) { return new Singleton.OfSet<>(element); }
    public static <K, V> Map<K, V> singletonMap(K key, V value) { return new Singleton.OfMap<>(key, value); }
    public static <T> List<T> unmodifiableList(List<T> list) { return ReadOnlyList.wrap(list); }

    public static <T> Collection<T> unmodifiableCollection(Collection<T> source) {
        return source instanceof ReadOnlyCollection.Wrapper ? source : new ReadOnlyCollection.Wrapper<>(source);
    }

    public static <T> Set<T> unmodifiableSet(Set<T> set) {
        return set instanceof ReadOnlySet && !(set instanceof ImmutableSet) ? set : new ReadOnlySet<>(set);
    }

    public static <K, V> Map<K, V> unmodifiableMap(Map<K, V> map) {
        return map instanceof ReadOnlyMap && !(map instanceof ImmutableMap) ? map : new ReadOnlyMap<>(map);
    }

    public static <T> List<T> nCopies(int count, T element) {
        if (count < 0) throw new IllegalArgumentException("List length = " + count);
        return new Copies<>(count, element);
    }

    static final class Fields {
        public static final List<?> EMPTY_LIST = emptyList();
        public static final Set<?> EMPTY_SET = emptySet();
        public static final Map<?, ?> EMPTY_MAP = emptyMap();
    }
}
