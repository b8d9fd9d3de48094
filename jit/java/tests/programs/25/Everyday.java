import static support.Show.*;

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Corners of the class library that random operations do not come to. */
@SuppressWarnings({"removal", "unchecked", "rawtypes"})
public class Everyday {
    enum Key { K0, K1 { }, K2, K10, K11 }

    static void boxesAndText() throws IOException {
        show(new Double("2.5"), new Float("1e3"), new Float(0.1), new Long("7"), new Integer("-12"), new Short("3"),
                new Byte("4"), new Boolean("TRUE"));
        attempt(() -> new Integer("x"));
        show(Arrays.toString("\u00e9\u0416".getBytes("ISO-8859-1")), new String("\u0416".getBytes("utf-8"), "UTF8"),
                new String(new byte[] {65, -23, 66}, 1, 2, StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
    }

    static void properties() {
        show(System.getProperty("no.such"), System.getProperty("no.such", "default"), Boolean.getBoolean("no.such"));
        for (String key : List.of("line.separator", "file.separator", "path.separator", "file.encoding", "os.name")) {
            show(System.getProperty(key, "default"));
        }
        attempt(() -> System.getProperty(""));
        attemptType(() -> System.getProperty(null));
    }

    static void gaussians() {
        Random random = new Random(1);
        long bits = 0;
        for (int i = 0; i < 20_000; i++) bits = bits * 31 + Double.doubleToLongBits(random.nextGaussian());
        show(bits);
    }

    static void foreignKeys() {
        Map<Object, Object> nulls = new HashMap<>();
        nulls.put(null, 1);
        List<Map> maps = List.of(nulls, new HashMap<>(Map.of("one", 1)), new TreeMap<>(Map.of(1, 1)), Map.of(1, 1),
                new Hashtable<>(Map.of("one", 1)), Collections.unmodifiableMap(new TreeMap<>(Map.of("one", 1))),
                new TreeMap<>(Map.of(1, 1)).headMap(5), Collections.singletonMap(Key.K0, 1));
        for (Map a : maps) {
            StringBuilder row = new StringBuilder();
            for (Map b : maps) row.append(a.equals(b) ? 'M' : '-').append(a.keySet().equals(b.keySet()) ? 'K' : '-');
            show(row);
        }
    }

    static void oddKeys() {
        attempt(() -> new TreeMap<>().computeIfAbsent(null, key -> null));
        attempt(() -> new TreeMap<>().compute(new Object(), (key, old) -> null));
        attemptType(() -> new TreeMap<>().computeIfAbsent(null, key -> 1));
        Set<?> entries = Collections.unmodifiableMap(Map.of(1, 1)).entrySet();
        show(entries.contains(null), entries.containsAll(Collections.singleton(null)));
    }

    static void sharedObjects() {
        show(Collections.emptyList() == Collections.emptyList(), Collections.emptySet() == Collections.emptySet(),
                Collections.emptyMap() == Collections.emptyMap(), List.of() == List.of(), Set.of() == Set.of(),
                Map.of() == Map.of(), Collections.emptyIterator() == Collections.emptyIterator());
        Set<Integer> set = Set.of(1, 2, 3);
        Map<Integer, Integer> map = Map.of(1, 2, 3, 4);
        List<Integer> view = Collections.unmodifiableList(new ArrayList<>());
        show(Set.copyOf(set) == set, Map.copyOf(map) == map, Collections.unmodifiableList(view) == view);
        attemptType(() -> set.contains(null));
        attemptType(() -> map.keySet().remove(9));
        attemptType(() -> map.keySet().remove(1));
        attemptType(() -> map.entrySet().iterator().next().setValue(1));
        Comparator<String> byLength = Comparator.comparing(String::length);
        show(Comparator.<String>naturalOrder().reversed() == Collections.<String>reverseOrder(),
                byLength.reversed().reversed() == byLength, byLength.reversed().equals(byLength.reversed()),
                byLength.thenComparing(byLength) instanceof Serializable, Map.entry(1, 1) instanceof Serializable);
    }

    static void enums() {
        for (Key key : Key.values()) show(Key.valueOf(key.name()) == key);
        attempt(() -> Key.valueOf("K3"));
        attempt(() -> Enum.valueOf((Class) String.class, "K3"));
        // What is handed out is a copy of what the sets share.
        Key.class.getEnumConstants()[0] = null;
        show(EnumSet.allOf(Key.class), Key.valueOf("K0"), EnumSet.copyOf(List.of(Key.K11, Key.K1)));
        attempt(() -> EnumSet.copyOf(new ArrayList<Key>()));
        attempt(() -> new EnumMap<>(new HashMap<Key, Key>()));
    }

    static void closedWriters() throws IOException {
        OutputStream sink = new OutputStream() {
            public void write(int b) { show("byte", b); }
            public void close() { show("closed"); }
        };
        for (Writer writer : List.of(new OutputStreamWriter(sink, StandardCharsets.UTF_8),
                new BufferedWriter(new OutputStreamWriter(sink)), new PrintWriter(sink))) {
            writer.write("a");
            writer.close();
            writer.close();
            attempt(() -> writer.append("b") == writer);
            attemptType(writer::flush);
        }
        OutputStream buffered = new BufferedOutputStream(sink);
        buffered.close();
        buffered.close();
        buffered.write(1);
        buffered.flush();
    }

    public static void main(String[] args) throws IOException {
        boxesAndText();
        properties();
        gaussians();
        foreignKeys();
        oddKeys();
        sharedObjects();
        enums();
        closedWriters();
    }
}
