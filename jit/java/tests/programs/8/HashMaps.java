import static support.Show.*;

import java.util.*;

public class HashMaps {
    static void shake(Map<Integer, Integer> map, int stride) {
        Random random = new Random(5);
        for (int step = 0; step < 160; step++) {
            int key = random.nextInt(60) * stride;
            switch (random.nextInt(9)) {
                case 0: map.put(key, step); break;
                case 1: map.putIfAbsent(key, step); break;
                case 2: map.merge(key, 1, Integer::sum); break;
                case 3: map.computeIfAbsent(key, k -> k + 1); break;
                case 4: map.compute(key, (k, old) -> old == null ? (Integer) 0 : null); break;
                case 5: map.computeIfPresent(key, (k, old) -> old + 1); break;
                case 6: map.remove(key); break;
                case 7: map.replace(key, step); break;
                default: map.getOrDefault(key, 0);
            }
            if (step % 20 == 0) show(map);
        }
        map.values().removeIf(value -> value % 4 == 0);
        map.keySet().remove(map.keySet().iterator().next());
        for (Map.Entry<Integer, Integer> entry : map.entrySet()) entry.setValue(entry.getValue() + 1);
        map.put(null, null);
        show(map, map.hashCode(), map.containsKey(null), map.containsValue(2), map.getOrDefault(null, 1), new HashMap<>(map).equals(map));
        show(new HashMap<>(map).keySet(), new HashSet<>(map.values()));
        attemptType(() -> { for (Integer key : map.keySet()) map.remove(key); });
        attemptType(() -> map.computeIfAbsent(-1, key -> map.put(-2, 0)));
        map.clear();
        show(map, map.isEmpty());
    }

    public static void main(String[] args) {
        shake(new HashMap<>(), 100_003);
        shake(new HashMap<>(1), 7);
        shake(new HashMap<>(3, 2f), 37);
        shake(new LinkedHashMap<>(), 1);
        shake(new LinkedHashMap<>(16, 0.75f, true), 1);
        Hashtable<Integer, Integer> table = new Hashtable<>();
        for (int i = 0; i < 40; i++) table.merge(i * i % 97 - 20, 1, Integer::sum);
        table.keySet().removeIf(key -> key % 3 == 0);
        table.forEach((key, value) -> System.out.print(key + " "));
        show(table, table.keys().nextElement(), table.contains(2), table.remove(5));
        attemptType(() -> table.put(1, null));
        Set<Integer> colliding = new HashSet<>();
        for (int i = 0; i < 11; i++) colliding.add(16 * i);
        show(colliding);
        HashSet<String> words = new HashSet<>(Arrays.asList("the quick brown fox jumps over the lazy dog".split(" ")));
        show(words, words.add("fox"), words.remove("dog"), words.hashCode(), words.clone(), new LinkedHashSet<>(Arrays.asList(3, 1, 2, 1)));
        show(words.retainAll(Arrays.asList("fox", "the")), words, words.equals(new LinkedHashSet<>(words)));
        Map<String, Integer> cache = new LinkedHashMap<String, Integer>(4, 0.75f, true) {
            protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) { return size() > 2; }
        };
        for (String key : "a b a c d c".split(" ")) cache.merge(key, 1, Integer::sum);
        cache.forEach((key, value) -> show(key, value));
        attemptType(() -> Collections.unmodifiableMap(cache).entrySet().iterator().next().setValue(0));
    }
}
