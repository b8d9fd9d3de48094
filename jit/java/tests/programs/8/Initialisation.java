import static support.Show.*;

public class Initialisation {
    static int note(String what) {
        System.out.println(what);
        return what.length();
    }

    static { note("main class"); }

    interface Bare { int X = note("Bare"); }

    interface WithDefault {
        int Y = note("WithDefault");

        default void nothing() {}
    }

    static class Base {
        static int inherited = note("Base");
        int field = note("Base field");

        Base() { note("Base constructor"); }
    }

    static class Derived extends Base implements Bare, WithDefault {
        static final int CONSTANT = 3;
        static final String TEXT = "constant";

        static { note("Derived"); }

        { note("Derived block"); }

        Derived(int argument) { note("Derived constructor"); }
    }

    static class Chicken { static int value = Egg.value + 1; }
    static class Egg { static int value = Chicken.value + 10; }

    static class Early {
        static final Early INSTANCE = new Early();
        static int late = 5;
        final int seen = late;
    }

    static class Written { static int value = note("Written"); }

    static class Called {
        static { note("Called"); }

        static void call(int argument) {}
    }

    static class Broken { static int value = 1 / note(""); }
    static class BrokenChild extends Broken {}

    static class Fatal {
        static int value;

        static { if (value == 0) throw new AssertionError("fatal"); }
    }

    public static void main(String[] args) {
        show(Derived.CONSTANT, Derived.TEXT, new Derived[1].length, Derived.class.getName(), (Object) args instanceof Derived);
        show(Derived.inherited);
        new Derived(note("argument"));
        show(Derived.X, Chicken.value, Egg.value, Early.INSTANCE.seen, Early.late);
        Written.value = note("right side");
        for (int i = 0; i < 2; i++) Called.call(note("call argument"));
        try {
            show(Broken.value);
        } catch (ExceptionInInitializerError error) {
            show(error, error.getCause());
        }
        attempt(() -> Broken.value);
        attemptType(() -> new BrokenChild());
        attempt(() -> Fatal.value);
        attempt(() -> Fatal.value);
    }
}
