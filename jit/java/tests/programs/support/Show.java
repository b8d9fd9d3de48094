package support;

/** Printing for the test programs. */
public final class Show {
    public interface Value {
        Object get() throws Throwable;
    }

    public interface Action {
        void run() throws Throwable;
    }

    public static void show(Object... values) {
        StringBuilder line = new StringBuilder();
        for (Object value : values) line.append(value).append(' ');
        System.out.println(line);
    }

    /** Prints the value, or what was thrown. */
    public static void attempt(Value value) {
        try {
            show(value.get());
        } catch (Throwable thrown) {
            show("threw", thrown);
        }
    }

    /** Prints only the class of what is thrown, for messages that differ between JDKs. */
    public static void attemptType(Action action) {
        try {
            action.run();
            show("no exception");
        } catch (Throwable thrown) {
            show("threw", thrown.getClass().getName());
        }
    }
}
