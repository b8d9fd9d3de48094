import static support.Show.*;

import java.lang.invoke.*;
import java.lang.reflect.Array;
import java.util.*;
import java.util.logging.*;

public class Lookups {
    static class Late {
        static { show("initialised"); }
    }

    enum Colour { RED, GREEN {} }
    enum OnlyInArrays { ONE, TWO }

    static class Demanding { Demanding(int wanted) {} }

    public static class Failing {
        static { if (true) throw new IllegalStateException(); }
    }

    static class Held {
        int count;
        final long fixed = Long.parseLong("1");
    }

    @SafeVarargs
    static <T> Object[] constants(T... none) { return none.getClass().getComponentType().getEnumConstants(); }

    static Class<?> load(String name) throws Exception { return Class.forName(name); }

    static void trace(Throwable thrown) {
        for (StackTraceElement frame : thrown.getStackTrace()) show(frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber());
    }

    static int descend(int depth) {
        if (depth == 0) throw new IllegalStateException();
        return descend(depth - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        attempt(() -> load("Lookups$Late"));
        attempt(() -> load("Lookups$Late").getDeclaredConstructor().newInstance() instanceof Late);
        attempt(() -> load("no.such.Thing"));
        attemptType(() -> Class.forName("Lookups$Late", false, null));
        attempt(() -> Demanding.class.getDeclaredConstructor());
        attempt(() -> Late.class.getConstructor());
        for (int i = 0; i < 2; i++) attemptType(() -> Failing.class.getConstructor().newInstance());
        attempt(() -> ArrayList.class.getConstructor().newInstance());
        show(Arrays.toString(Lookups.<OnlyInArrays>constants()), List.class.getPackage().getName(), int[].class.getPackage());

        Held held = new Held();
        VarHandle count = MethodHandles.lookup().findVarHandle(Held.class, "count", int.class);
        VarHandle fixed = MethodHandles.lookup().findVarHandle(Held.class, "fixed", long.class);
        count.set(held, 'a');
        attemptType(() -> count.set(held, (Object) 7L));
        attemptType(() -> fixed.set(held, 2L));
        show((double) count.get(held), held.fixed);

        for (Class<?> type : new Class<?>[] {int.class, String[][].class, Late.class, Colour.GREEN.getClass(), Map.Entry.class, ArrayList.class}) {
            show(type.getTypeName(), type.getCanonicalName(), type.getPackageName(), type.isAnonymousClass(), type.isEnum(), type.getSuperclass());
            show(Object.class.isAssignableFrom(type), List.class.isAssignableFrom(type), Object[].class.isAssignableFrom(type), Arrays.asList(type.getInterfaces()));
        }
        Object grid = Array.newInstance(int.class, 2, 3);
        Array.set(Array.get(grid, 1), 2, 'a');
        show(Arrays.deepToString((int[][]) grid), Array.newInstance(Late.class, 2).getClass(), Array.getLength(grid));
        show(new ArrayList<>(List.of("a")).toArray(new String[0]).getClass(), EnumSet.complementOf(EnumSet.of(Colour.valueOf("RED"))));
        try {
            descend(3);
        } catch (IllegalStateException thrown) {
            trace(thrown);
        }
        for (int depth : new int[] {300, 3000}) {
            try {
                descend(depth);
            } catch (IllegalStateException thrown) {
                show(Math.min(thrown.getStackTrace().length, 1000));
            }
        }

        ClassLoader loader = Lookups.class.getClassLoader();
        show(loader.getResource("no/such.txt"), loader.getResources("no/Such.class").hasMoreElements());
        show(Lookups.class.getResource("/Lookups$Late.class").openStream().read());
        for (String key : List.of("os.arch", "java.class.version", "java.vm.specification.version")) show(System.getProperty(key));

        Logger logger = Logger.getLogger("app.part");
        Logger.getLogger("app").setUseParentHandlers(false);
        Handler handler = new StreamHandler(System.out, new java.util.logging.Formatter() {
            public String format(LogRecord record) {
                return record.getLevel() + " " + record.getSourceMethodName() + " " + formatMessage(record) + "\n";
            }
        });
        logger.addHandler(handler);
        logger.log(Level.WARNING, "{0} left", 3);
        logger.fine("unseen");
        handler.flush();
        show(new ConsoleHandler().getFormatter().format(new LogRecord(Level.INFO, "text")).endsWith("INFO: text\n"));
        attemptType(() -> ResourceBundle.getBundle("absent"));
        Logger.getGlobal().info("on standard error");
    }
}
