import static support.Show.show;

import java.util.function.IntSupplier;

/** Code that runs while its class is being initialised elsewhere, or after that has failed. */
public class UnfinishedClasses {
    static IntSupplier instance, lambda, quiet, inherited;
    static boolean fails = true;
    static Thread atStart = start(() -> show("the main class is ready", UnfinishedClasses.late));
    static int late = pause(atStart, 42);

    static Thread start(Runnable task) {
        Thread thread = new Thread(task);
        thread.start();
        return thread;
    }

    /** Gives the thread time to go wrong. If it does not, the result is the same. */
    static int pause(Thread thread, int result) {
        try {
            thread.join(30);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return result;
    }

    static void attempt(String what, IntSupplier action) {
        try {
            show(what, action.getAsInt());
        } catch (Error error) {
            show(what, error, error.getCause());
        }
    }

    static class Broken implements IntSupplier {
        static int value = 7;

        static {
            Broken made = new Broken();
            instance = made;
            lambda = () -> 1;
            quiet = made::noStatics;
            inherited = new Child();
            if (fails) throw new IllegalStateException("broken");
        }

        public int getAsInt() { return value; }
        int noStatics() { return ("text" + new int[1][2].length).length(); }
    }

    static class Child extends Broken {
        static int own() { return 1; }
        static int borrowed() { return value; }
        public int getAsInt() { return value; }
    }

    static class LateChild extends Broken {}

    static class Fatal {
        static { if (fails) throw new AssertionError(); }
    }

    static class Heir extends Fatal {}

    interface Greeter {
        int GREETING = note("Greeter");

        default int greet() { return GREETING; }
    }

    static int note(String what) {
        show(what);
        return 5;
    }

    /** Its subclass is running, and has not yet come to its interface. */
    static class Eager {
        static int seen = note("before") + new Polite().greet();
    }

    static class Polite extends Eager implements Greeter {}

    static class Service implements Runnable {
        static Thread reader = start(new Service());
        static int limit = pause(reader, 42);
        static volatile int seen;

        public void run() { seen = limit; }
    }

    static class Parent {
        static int limit;
        static Thread reader;

        static {
            Finished.touch();
            reader = start(new Reader());
            limit = pause(reader, 43);
        }
    }

    static class Finished extends Parent {
        static void touch() {}
        static int read() { return limit; }
    }

    static class Reader implements Runnable {
        public void run() { show("through a finished subclass", Finished.read()); }
    }

    public static void main(String[] args) throws InterruptedException {
        atStart.join();
        attempt("first", () -> Broken.value);
        attempt("second", () -> new Broken().hashCode());
        attempt("instance", instance);
        attempt("lambda", lambda);
        attempt("no statics", quiet);
        attempt("subclass instance", inherited);
        attempt("finished subclass", () -> new Child() == null ? 0 : Child.own());
        attempt("finished subclass, inherited static", Child::borrowed);
        for (int i = 0; i < 2; i++) attempt("late subclass", () -> new LateChild().hashCode());
        for (int i = 0; i < 2; i++) attempt("heir", () -> new Heir().hashCode());
        attempt("its parent", () -> new Fatal().hashCode());
        attempt("interface", () -> new Polite().greet() + Eager.seen);
        Service.reader.join();
        show("waited", Service.seen);
        Parent.reader.join();
    }
}
