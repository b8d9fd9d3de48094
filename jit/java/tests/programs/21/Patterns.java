import static support.Show.*;

import java.util.*;

public class Patterns {
    sealed interface Expression {}
    record Constant(int value) implements Expression {}
    record Sum(Expression left, Expression right) implements Expression {}
    enum Special implements Expression { ZERO, ONE }

    record Faulty(int x) {
        public int x() { throw new IllegalStateException("accessor"); }
    }

    static int evaluate(Expression expression) {
        return switch (expression) {
            case Constant(int value) -> value;
            case Sum(Constant(var a), Constant(var b)) when a == b -> 1000 * a;
            case Sum(var left, var right) -> evaluate(left) + evaluate(right);
            case Special.ZERO -> 0;
            case Special.ONE -> 1;
        };
    }

    static String describe(Object o) {
        return switch (o) {
            case null -> "null";
            case Integer i when i > 9 -> "large";
            case Number n -> "number " + n;
            case int[] array -> "array " + array.length;
            case CharSequence text -> "text " + text.length();
            default -> "other";
        };
    }

    static String constants(Integer number, String text, Special special) {
        return switch (number) { case 1, 2 -> "few"; case Integer i when i < 0 -> "negative"; default -> "many"; }
                + switch (text) { case "a" -> "A"; case String s when s.isEmpty() -> "empty"; case null, default -> "?"; }
                + switch (special) { case ZERO -> "0"; case Special s when s.ordinal() > 5 -> "never"; case Special s -> s.name(); };
    }

    public static void main(String[] args) {
        show(evaluate(new Sum(new Sum(new Constant(2), new Constant(2)), new Sum(Special.ONE, new Constant(5)))));
        attemptType(() -> evaluate(null));
        for (Object o : new Object[] {null, 10, 9, 2L, new int[2], "abc", args}) show(describe(o));
        show(constants(1, "a", Special.ZERO), constants(-1, "", Special.ONE), constants(3, null, Special.ONE));
        attempt(() -> (Object) new Faulty(1) instanceof Faulty(int x) ? x : 0);
        List<Integer> list = new ArrayList<>(List.of(1, 2, 3));
        list.addFirst(0);
        show(list.getFirst(), list.removeLast(), list.getLast(), new StringBuilder().repeat("ab", 2), Math.clamp(1L << 40, 0, 9));
        attempt(() -> new ArrayList<>().getFirst());
        attempt(() -> "abc".charAt(3));
        attempt(() -> "abc".substring(2, 1));
    }
}
