import static support.Show.*;

import java.util.*;

public class TreeMaps {
    enum Size { SMALL, MEDIUM, LARGE }

    static void probe(NavigableMap<Integer, Integer> map) {
        show(map, map.size(), map.firstEntry(), map.lastEntry());
        for (int key = -10; key < 120; key += 10) show(map.lowerKey(key), map.floorKey(key), map.ceilingEntry(key), map.higherKey(key), map.get(key));
    }

    public static void main(String[] args) {
        Random random = new Random(6);
        TreeMap<Integer, Integer> map = new TreeMap<>();
        for (int step = 0; step < 600; step++) {
            if (random.nextInt(3) == 0) map.remove(random.nextInt(100));
            else map.put(random.nextInt(100), step);
        }
        probe(map);
        probe(map.descendingMap());
        probe(map.subMap(20, false, 60, true));
        probe(map.descendingMap().headMap(50, true).tailMap(80, false));
        probe(map.subMap(30, false, 30, false));
        map.headMap(30).clear();
        map.keySet().removeIf(key -> key % 2 == 0);
        show(map.pollFirstEntry(), map.pollLastEntry(), map.merge(51, 1, Integer::sum), map.descendingKeySet(), map.clone());
        attempt(() -> map.tailMap(50).put(1, 1));
        attempt(() -> map.subMap(5, 1));
        attemptType(() -> map.get(null));
        attemptType(() -> map.keySet().add(1));
        attemptType(() -> new TreeMap<>().firstKey());
        attemptType(() -> new TreeSet<>().add(new Object()));

        TreeSet<String> set = new TreeSet<>(Comparator.reverseOrder());
        Collections.addAll(set, "pear", "apple", "fig", "plum", "fig");
        show(set, set.first(), set.ceiling("g"), set.headSet("fig"), set.descendingSet(), new TreeSet<>(set), new PriorityQueue<>(set).peek());
        show(set.pollLast(), set.remove("pear"), set.contains("pear"), set);
        Map<Size, Integer> sizes = new EnumMap<>(Size.class);
        sizes.put(Size.LARGE, 3);
        sizes.merge(Size.SMALL, 1, Integer::sum);
        show(sizes, sizes.get("other"), sizes.containsKey(Size.MEDIUM));
        EnumSet<Size> some = EnumSet.of(Size.LARGE, Size.SMALL);
        show(some, EnumSet.complementOf(some), EnumSet.range(Size.MEDIUM, Size.LARGE), some.add(Size.SMALL), some.contains("other"));
        show(some.removeIf(size -> size == Size.SMALL), some.remove(Size.MEDIUM), some.clone(), EnumSet.allOf(Size.class).size());
    }
}
