import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** Dijkstra's search, with a priority queue and boxed keys. The size is the number of towns visited. */
public final class ShortestPaths {
    private static final int MAX_TOWNS = 5000;
    private static final int ROADS_FROM_A_TOWN = 6;

    private record Road(int to, int length) {}

    private record Visit(int town, long distance) implements Comparable<Visit> {
        public int compareTo(Visit other) {
            return Long.compare(distance, other.distance);
        }
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        int towns = (int) Math.min(size, MAX_TOWNS);
        Random random = new Random(5);
        Map<Integer, List<Road>> roads = new HashMap<>();
        for (int i = 0; i < towns * ROADS_FROM_A_TOWN; i++) {
            Road road = new Road((int) random.below(towns), 1 + (int) random.below(100));
            roads.computeIfAbsent(i % towns, town -> new ArrayList<>()).add(road);
        }
        long sum = 0;
        for (long left = size; left > 0; left -= towns) {
            for (long distance : distances(roads, (int) random.below(towns)).values()) {
                sum = sum * 31 + distance;
            }
        }
        System.out.println("checksum " + sum);
    }

    private static Map<Integer, Long> distances(Map<Integer, List<Road>> roads, int start) {
        Map<Integer, Long> best = new HashMap<>();
        PriorityQueue<Visit> pending = new PriorityQueue<>();
        best.put(start, 0L);
        pending.add(new Visit(start, 0));
        while (!pending.isEmpty()) {
            Visit visit = pending.poll();
            if (visit.distance() > best.get(visit.town())) continue;
            for (Road road : roads.get(visit.town())) {
                long distance = visit.distance() + road.length();
                if (distance < best.getOrDefault(road.to(), Long.MAX_VALUE)) {
                    best.put(road.to(), distance);
                    pending.add(new Visit(road.to(), distance));
                }
            }
        }
        return best;
    }
}
