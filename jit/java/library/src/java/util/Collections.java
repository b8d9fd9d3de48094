package java.util;

import java.util.function.Consumer;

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

    /** Rearranges a copy, so that a linked list takes linear time too. */
    private static void rearrange(List<?> list, Consumer<List<Object>> change) {
        Object[] elements = list.toArray();
        change.accept(Arrays.asList(elements));
        overwrite(list, elements);
    }

    public static <T> void sort(List<T> list) { list.sort(null); }
    public static <T> void sort(List<T> list, Comparator<? super T> order) { list.sort(order); }
    public static <T> void swap(List<T> list, int i, int j) { list.set(i, list.set(j, list.get(i))); }
    public static <T> void fill(List<T> list, T value) { list.replaceAll(old -> value); }
    public static void shuffle(List<?> list) { shuffle(list, new Random()); }
    public static <T> int binarySearch(List<T> list, T key) { return binarySearch(list, key, null); }
    public static <T> T min(Collection<T> elements) { return min(elements, null); }
    public static <T> T max(Collection<T> elements) { return max(elements, null); }

    public static <T> T min(Collection<T> elements, Comparator<? super T> order) {
        return extreme(elements, order, -1);
    }

    public static <T> T max(Collection<T> elements, Comparator<? super T> order) { return extreme(elements, order, 1); }
    public static <T> Comparator<T> reverseOrder() { return Comparator.reverseOrder(); }

    public static <T> Comparator<T> reverseOrder(Comparator<T> order) {
        return order == null ? reverseOrder() : order.reversed();
    }

    public static <T> boolean addAll(Collection<? super T> target, T... elements) {
        return target.addAll(Arrays.asList(elements));
    }

    public static void reverse(List<?> list) {
        rearrange(list, copy -> {
            for (int i = 0, j = copy.size() - 1; i < j; i++, j--) swap(copy, i, j);
        });
    }

    public static void shuffle(List<?> list, Random random) {
        rearrange(list, copy -> {
            for (int count = copy.size(); count > 1; count--) swap(copy, count - 1, random.nextInt(count));
        });
    }

    public static void rotate(List<?> list, int distance) {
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
        for (Object element : second) if (first.contains(element)) return false;
        return true;
    }

    public static <T> Enumeration<T> enumeration(Collection<T> source) {
        Iterator<T> elements = source.iterator();
        return new Enumeration<>() {
            public boolean hasMoreElements() { return elements.hasNext(); }
            public T nextElement() { return elements.next(); }
        };
    }

    // Collections that cannot change

    public static <T> List<T> unmodifiableList(List<? extends T> list) { return new ReadOnlyList<>(list); }
    public static <T> Set<T> unmodifiableSet(Set<? extends T> set) { return new ReadOnlySet<>(set); }
    public static <K, V> Map<K, V> unmodifiableMap(Map<K, V> map) { return new ReadOnlyMap<>(map); }
    public static <T> List<T> emptyList() { return nCopies(0, null); }
    public static <T> Set<T> emptySet() { return Set.of(); }
    public static <K, V> Map<K, V> emptyMap() { return Map.of(); }
    public static <T> Iterator<T> emptyIterator() { return Collections.<T>emptyList().iterator(); }
    public static <T> List<T> singletonList(T element) { return nCopies(1, element); }
    public static <T> Set<T> singleton(T element) { return unmodifiableSet(new HashSet<>(singletonList(element))); }

    public static <K, V> Map<K, V> singletonMap(K key, V value) {
        Map<K, V> map = new HashMap<>();
        map.put(key, value);
        return unmodifiableMap(map);
    }

    public static <T> List<T> nCopies(int count, T element) {
        if (count < 0) throw new IllegalArgumentException("List length = " + count);
        return new AbstractList<>() {
            public int size() { return count; }

            public T get(int index) {
                if (index < 0 || index >= count) throw badIndex(index, count);
                return element;
            }

            public void sort(Comparator<? super T> order) {
                if (count > 1) super.sort(order);
            }
        };
    }
}
