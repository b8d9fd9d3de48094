import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Conway's Life on a set of cells, with keys that are made to be looked up. The size counts cells. */
public final class GameOfLife {
    private static final int WIDTH = 64;
    private static final int GENERATIONS = 40;

    private record Cell(int x, int y) {
        List<Cell> neighbours() {
            return List.of(
                    new Cell(x - 1, y - 1), new Cell(x, y - 1), new Cell(x + 1, y - 1), new Cell(x - 1, y),
                    new Cell(x + 1, y), new Cell(x - 1, y + 1), new Cell(x, y + 1), new Cell(x + 1, y + 1));
        }

        public int hashCode() {
            return Objects.hash(x * WIDTH, y);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(3);
        long left = Long.parseLong(args[0]);
        long sum = 0;
        while (left > 0) {
            Set<Cell> alive = new HashSet<>();
            for (long i = Math.min(left, WIDTH * WIDTH / 2); i > 0; i--) {
                alive.add(new Cell((int) random.below(WIDTH), (int) random.below(WIDTH)));
            }
            for (int generation = 0; generation < GENERATIONS && left > 0; generation++) {
                left -= 1 + alive.size();
                alive = next(alive);
                sum = sum * 31 + alive.size();
            }
        }
        System.out.println("checksum " + sum);
    }

    private static Set<Cell> next(Set<Cell> alive) {
        Map<Cell, Integer> crowding = new HashMap<>();
        for (Cell cell : alive) {
            for (Cell neighbour : cell.neighbours()) {
                crowding.put(neighbour, crowding.getOrDefault(neighbour, 0) + 1);
            }
        }
        Set<Cell> next = new HashSet<>();
        for (Map.Entry<Cell, Integer> entry : crowding.entrySet()) {
            int count = entry.getValue();
            if (count == 3 || count == 2 && alive.contains(entry.getKey())) next.add(entry.getKey());
        }
        return next;
    }
}
