import static support.Show.show;

/** What is hard about turning the JVM's stack and untyped locals into typed variables. */
public class StackAndLocals {
    interface Named { default String name() { return "named"; } }
    interface Sized { default int size() { return 1; } }
    static class Left implements Named, Sized {}
    static class Right implements Sized, Named { public int size() { return 2; } }

    static class Base { int value = 1; }
    static class Hider extends Base { long value = 2; }

    static volatile boolean flag;
    static volatile byte small;
    static volatile char letter;
    volatile short medium;
    volatile float single;
    volatile double wide;

    static int difference(int first, int second) { return first - second; }

    static <T extends Named & Sized> String both(T it) { return it.name() + it.size(); }

    static String orderings(double x, double y) {
        return "" + (x < y) + (x <= y) + (x > y) + (x >= y) + (x == y) + !(x < y) + !(x <= y) + !(x > y) + !(x >= y) + (x != y);
    }

    public static void main(String[] args) {
        int i = 1;
        show(i + (i = 5) * i++ - i-- + ++i, difference(i, i = 9), i);
        for (int round = 0; round < 2; round++) {
            show(difference(i, round == 0 ? (i = 3) : i++), i);
            show(both(round == 0 ? new Left() : new Right()));
            show((round == 0 ? new Left() : new Right()).name(), (round == 0 ? new Left() : new Right()).size());
        }

        long[] longs = {1, 2};
        double[] doubles = {0.5};
        Hider hider = new Hider();
        show(longs[1]++ + (longs[0] += 3), doubles[0] *= 3, hider.value++, ((Base) hider).value++, hider.value);

        Object changing = null;
        for (int round = 0; round < 5; round++) {
            show(changing == null ? "null" : changing.getClass().getName());
            changing = round == 0 ? "text" : round == 1 ? new short[1] : round == 2 ? new char[1][] : new Left();
        }

        StackAndLocals it = new StackAndLocals();
        flag = !flag;
        small -= 129;
        letter--;
        it.medium += 40000;
        it.single -= 0.1f;
        it.wide = -0.0;
        show(flag, small, (int) letter, it.medium, it.single, it.wide);
        show(orderings(Double.NaN, 1), orderings(1, 2), orderings(0.0, -0.0));
        show(new i32().getClass().getName(), new i32[1] instanceof Cloneable, int.class, void.class);
    }
}

/** It has the name of a type of the IR. */
class i32 {}
