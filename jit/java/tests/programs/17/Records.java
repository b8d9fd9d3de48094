import static support.Show.*;

import java.util.*;

public class Records {
    sealed interface Shape permits Circle, Box {
        private String tag() { return "shape "; }
        default String describe() { return tag() + this; }
    }

    record Circle(double radius) implements Shape {
        Circle {
            if (radius < 0) throw new IllegalArgumentException("radius " + radius);
        }
    }

    record Box<T>(T content, int count) implements Shape {}
    record Every(boolean z, byte b, char c, short s, int i, long l, float f, double d, String text) {}
    record Empty() {}

    enum Light { RED, AMBER, GREEN }

    static int wait(Light light) {
        return 1 + switch (light) {
            case RED, AMBER -> {
                try {
                    yield 10 / light.ordinal();
                } catch (ArithmeticException e) {
                    yield -1;
                }
            }
            case GREEN -> 0;
        };
    }

    public static void main(String[] args) {
        var every = new Every(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, 0.5f, Double.NaN, null);
        show(every, every.hashCode(), every.equals(new Every(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, 0.5f, Double.NaN, null)));
        show(new Empty(), new Empty().hashCode(), new Circle(0).equals(new Circle(-0.0)), every.equals(null), Empty.class.isRecord());
        for (Shape shape : List.of(new Circle(1.5), new Box<>(new Box<>("x", 1), 2))) {
            show(shape.describe(), shape instanceof Circle circle && circle.radius() > 1, shape instanceof Record);
        }
        attempt(() -> new Circle(-1));
        for (Light light : Light.values()) show(wait(light));
        show("""
            text
              block""", "ab".repeat(3), " x ".strip(), " ".isBlank(), "%d".formatted(4));
        var list = List.of(1, 2, 3);
        show(list, List.of(), Set.of(1, 2).contains(2), Map.of("k", 1), Map.entry(1, 2), List.copyOf(list).equals(list), list.toArray(Integer[]::new).length);
        attemptType(() -> list.add(4));
        attemptType(() -> list.sort(null));
        attemptType(() -> List.of(1, null));
        attempt(() -> Set.of(1, 1));
        attempt(() -> Map.of(1, 1, 1, 2));
        for (int n : new int[] {0, 3, 4, 99}) show(java.math.BigInteger.valueOf(n).sqrt(), java.math.BigInteger.TEN.pow(n).sqrt());
        Random random = new Random(9);
        for (int i = 0; i < 10; i++) {
            show(random.nextInt(-5, 5), random.nextInt(8, 24), random.nextInt(-2_000_000_000, 2_000_000_000), random.nextLong(1000), random.nextLong(-8, 8));
        }
    }
}
