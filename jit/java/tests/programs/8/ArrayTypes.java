import static support.Show.*;

public class ArrayTypes {
    interface Shape {}
    static class Square implements Shape {}
    static class Tile extends Square {}

    static void classify(Object o) {
        show(o.getClass().getName(), o.getClass().getSimpleName(), o instanceof Object[], o instanceof Shape[], o instanceof Square[],
                o instanceof Tile[], o instanceof int[], o instanceof int[][], o instanceof Object[][], o instanceof Cloneable,
                o instanceof java.io.Serializable, o instanceof byte[], o instanceof boolean[], o instanceof char[], o instanceof short[]);
    }

    public static void main(String[] args) {
        show(new boolean[1][0].length, (new boolean[1])[0], (new byte[1])[0], (int) (new char[1])[0], (new long[1])[0], (new String[1])[0]);
        int[][][] cube = new int[2][3][4];
        cube[1][2][3] = 7;
        long[][][] partial = new long[2][3][];
        show(cube[1][2][3], cube[0][2][3], cube[1].length, partial[1][2]);
        int[][] jagged = {{1}, {2, 3}, {}};
        int[][] shallow = jagged.clone();
        int[] row = jagged[1].clone();
        row[0] = 9;
        show(shallow != jagged, shallow[1] == jagged[1], jagged[1][0], row[1], row.equals(row), row.hashCode() == row.hashCode());
        Object[] samples = {new Tile[0], new Square[0], new Shape[0], new Object[0], row, jagged, new Tile[0][], new byte[0],
            new boolean[0], new char[0], new short[0], new Tile()};
        for (Object sample : samples) classify(sample);

        Shape[] shapes = new Tile[2];
        classify(shapes.clone());
        attempt(() -> (shapes[0] = new Tile()) != null);
        attempt(() -> shapes[0] = new Square());
        attempt(() -> shapes[0] = null);
        attempt(() -> shapes[2] = new Square());
        Object[] rows = jagged;
        attempt(() -> rows[0] = new long[0]);
        attempt(() -> new int[args.length - 1]);
        attempt(() -> new int[0][args.length - 2]);

        int[] numbers = {1, 2, 3, 4, 5};
        System.arraycopy(numbers, 0, numbers, 1, 3);
        System.arraycopy(numbers, 3, numbers, 2, 2);
        System.arraycopy(numbers, 5, numbers, 5, 0);
        for (int number : numbers) show(number);
        Object[] mixed = {"a", "b", 3, "d"};
        String[] strings = new String[4];
        attemptType(() -> System.arraycopy(mixed, 0, strings, 0, 4));
        show((Object[]) strings);
        attemptType(() -> System.arraycopy(numbers, 0, new long[5], 0, 1));
        attemptType(() -> System.arraycopy("text", 0, numbers, 0, 1));
        attemptType(() -> System.arraycopy(null, 0, numbers, 0, 1));
        for (int[] range : new int[][] {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {3, 0, 3}, {0, 3, 3}, {1, 1, Integer.MAX_VALUE}}) {
            attempt(() -> {
                System.arraycopy(numbers, range[0], numbers, range[1], range[2]);
                return "copied";
            });
        }
    }
}
