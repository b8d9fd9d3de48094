import module java.base;

sealed interface Event {}
record Opened(String owner) implements Event {}
record Moved(String owner, long cents) implements Event {}
enum Closed implements Event { ALL, NONE }

static class Overdrawn extends Exception {
    Overdrawn(String owner) { super("%s is overdrawn".formatted(owner)); }
}

final Map<String, Long> balances = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

void apply(Event event) throws Overdrawn {
    switch (event) {
        case Opened(var owner) -> balances.putIfAbsent(owner, 0L);
        case Moved(var owner, long cents) when -cents > balances.get(owner) -> throw new Overdrawn(owner);
        case Moved(var owner, long cents) -> balances.computeIfPresent(owner, (_, old) -> old + cents);
        case Closed.ALL -> balances.clear();
        case Closed _ -> { }
    }
}

void bank() {
    for (var event : List.of(new Opened("ann"), new Moved("Ann", 125_000), new Moved("ANN", -999_999), Closed.NONE)) {
        try {
            apply(event);
            IO.println(event);
        } catch (Overdrawn refused) {
            IO.println(refused.getMessage());
        }
    }
    balances.forEach((owner, cents) -> IO.println("%-6s %,10.2f".formatted(owner, cents / 100.0)));
    // The type that `javac` infers, and casts to, is Constable.
    for (var mixed : List.of(1, 'c', Closed.ALL)) IO.println(mixed);
}

void words() {
    var text = """
        The cat saw 2 dogs, and the dogs
          saw the cat
        """;
    var counts = new HashMap<String, Integer>();
    for (var word : text.toLowerCase().split("\\W+")) if (!word.matches("\\d+")) counts.merge(word, 1, Integer::sum);
    var ranked = new ArrayList<>(counts.entrySet());
    ranked.sort(Map.Entry.<String, Integer>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()));
    IO.println(ranked.subList(0, 3) + " " + ranked.getLast());
    for (var regex : List.of("", "a*", "a?ab", "[a-c]+b", "\\w\\w", "b")) {
        for (var it : List.of("", "ab", "aab", "abc")) {
            IO.println(it.matches(regex) + " " + it.replaceFirst(regex, "-"));
        }
    }
    var builder = new StringBuilder("abcabcab");
    builder.setLength(7);
    for (int from = -1; from < 9; from++) {
        for (var part : List.of("", "ab")) {
            IO.println(builder.indexOf(part, from) + " " + builder.lastIndexOf(part, from));
        }
    }
}

void shortestPath() {
    record Cell(int row, int column) {}
    record Step(Cell cell, int cost) {}
    RandomGenerator random = new Random(7);
    var costs = new int[8][8];
    for (var row : costs) Arrays.setAll(row, _ -> random.nextInt(1, 10));
    var best = new HashMap<Cell, Integer>();
    var pending = new PriorityQueue<>(Comparator.comparingInt(Step::cost));
    pending.add(new Step(new Cell(0, 0), 0));
    while (pending.poll() instanceof Step(Cell(int row, int column), int cost)) {
        if (row == 8 || column == 8 || best.putIfAbsent(new Cell(row, column), cost) != null) continue;
        pending.add(new Step(new Cell(row + 1, column), cost + costs[row][column]));
        pending.add(new Step(new Cell(row, column + 1), cost + costs[row][column]));
    }
    var deck = new ArrayList<>(List.of(1, 2, 3, 4, 5));
    Collections.shuffle(deck, random);
    IO.println(best.get(new Cell(7, 7)) + " " + deck + Collections.EMPTY_MAP + Collections.EMPTY_SET);
}

void workers() throws InterruptedException {
    var list = Collections.synchronizedList(new ArrayList<Integer>());
    var all = Collections.synchronizedCollection(new LinkedList<Integer>());
    var set = Collections.synchronizedSet(new TreeSet<Integer>());
    var map = Collections.synchronizedMap(new TreeMap<Integer, Integer>());
    Runnable work = () -> {
        for (int i = 0; i < 300; i++) {
            list.addFirst(i);
            all.add(i);
            set.add(i);
            map.merge(i % 3, 1, Integer::sum);
        }
    };
    var threads = List.of(new Thread(work), new Thread(work), new Thread(work));
    threads.forEach(Thread::start);
    for (var thread : threads) thread.join();
    IO.println(list.size() + " " + all.size() + " " + set.size() + " " + map + " " + all.equals(new ArrayList<>(all)));
    map.keySet().forEach(_ -> IO.println(Thread.holdsLock(map)));
    list.subList(0, 1).forEach(_ -> IO.println(Thread.holdsLock(list)));
}

void main() throws InterruptedException {
    bank();
    words();
    shortestPath();
    workers();
}
