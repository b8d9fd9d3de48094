import static support.Show.*;

public class Switches {
    enum Planet { MERCURY, VENUS, EARTH }

    enum Operator implements java.util.function.IntBinaryOperator {
        PLUS("+") { public int applyAsInt(int a, int b) { return a + b; } },
        TIMES("*") { public int applyAsInt(int a, int b) { return a * b; } };

        final String symbol;

        Operator(String symbol) { this.symbol = symbol; }

        public String toString() { return symbol; }
    }

    static int dense(int x) {
        int sum = 0;
        switch (x) {
            case -1: sum += 1;
            case 0: sum += 2; break;
            default: sum += 4;
            case 2: sum += 8; break;
            case 3: return -1;
        }
        return sum;
    }

    static int sparse(int x) {
        switch (x) {
            case Integer.MIN_VALUE: return 1;
            case 1000: return 2;
            case Integer.MAX_VALUE: return 3;
            default: return 0;
        }
    }

    static int text(String s) {
        switch (s) {
            // These two have the same hash.
            case "Aa": return 1;
            case "BB": return 2;
            case "": return 3;
            default: return 0;
        }
    }

    static String planet(Planet planet) {
        switch (planet) {
            case EARTH: return "home";
            case MERCURY: return "hot";
            default: return "other";
        }
    }

    public static void main(String[] args) {
        for (int x : new int[] {Integer.MIN_VALUE, -2, -1, 0, 1, 2, 3, 4, 1000, Integer.MAX_VALUE}) show(dense(x), sparse(x));
        show(text("Aa"), text("BB"), text("C#"), text(""));
        attemptType(() -> text(null));
        attemptType(() -> planet(null));
        for (Planet p : Planet.values()) show(p, p.ordinal(), planet(p), p.compareTo(Planet.VENUS), Planet.valueOf(p.name()) == p);
        for (Operator o : Operator.values()) show(o, o.name(), o.applyAsInt(3, 4), o.getDeclaringClass(), o.compareTo(Operator.TIMES));
        show(Planet.values() != Planet.values(), Planet.class.getEnumConstants().length, Operator.PLUS.getClass().isEnum());
        attempt(() -> Planet.valueOf("PLUTO"));
        attempt(() -> Planet.valueOf(null));
        outer:
        for (int i = 0; i < 4; i++) {
            int j = 0;
            do {
                if (j > i) continue outer;
                if (i + j == 5) break outer;
                System.out.print(i * 10 + j + " ");
            } while (++j < 3);
        }
        System.out.println();
    }
}
