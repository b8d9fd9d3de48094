import static support.Show.*;

public class Exceptions {
    static class Custom extends Exception {
        Custom(String message, Throwable cause) { super(message, cause); }

        public String getMessage() { return "custom " + super.getMessage(); }
    }

    static class Resource implements AutoCloseable {
        final String name;

        Resource(String name) { this.name = name; }

        public void close() {
            show("closing", name);
            if (name.equals("bad")) throw new IllegalStateException("close");
        }
    }

    static int overriding() {
        try {
            throw new Error();
        } finally {
            return 2;
        }
    }

    static int keepsValue() {
        int x = 1;
        try {
            return x;
        } finally {
            x = 5;
        }
    }

    static void descend(int depth) throws Custom {
        try {
            if (depth == 0) throw new Custom("deep", new RuntimeException(new Error("root")));
            descend(depth - 1);
        } catch (IllegalArgumentException wrong) {
            show("wrong handler");
        } finally {
            show("unwinding", depth);
        }
    }

    int field;

    /** The handler must see each local as it was at the fault. */
    static void faults(Exceptions object, int[] array, int divisor, Object text) {
        long step = 0;
        try {
            step++;
            object.field = 1;
            step++;
            array[1] = 2;
            step++;
            array[0] = 7 / divisor;
            step++;
            array[0] += ((String) text).length();
            step++;
        } catch (NullPointerException | ClassCastException fault) {
            show(fault.getClass().getName());
        } catch (RuntimeException fault) {
            show(fault);
        }
        show(step);
    }

    public static void main(String[] args) {
        show(overriding(), keepsValue());
        try {
            descend(2);
        } catch (Custom custom) {
            for (Throwable t = custom; t != null; t = t.getCause()) show(t, t.getMessage());
        }
        for (int i = 0; i < 3; i++) {
            try {
                if (i == 0) continue;
                if (i == 1) break;
            } finally {
                show("finally", i);
            }
        }
        try (Resource a = new Resource("good"); Resource none = null; Resource b = new Resource("bad")) {
            throw new UnsupportedOperationException("body");
        } catch (RuntimeException thrown) {
            show(thrown, thrown.getSuppressed().length, thrown.getSuppressed()[0]);
        }
        Exceptions object = new Exceptions();
        faults(null, null, 0, null);
        faults(object, null, 0, null);
        faults(object, new int[1], 0, null);
        faults(object, new int[2], 0, null);
        faults(object, new int[2], 1, 5);
        faults(object, new int[2], 1, null);
        faults(object, new int[2], 1, "fine");
        attempt(() -> 1L % args.length);
        attempt(() -> args[-1]);
        attemptType(() -> { throw null; });
        attemptType(() -> { int unboxed = (Integer) null; });
        attemptType(() -> ((Runnable) null).run());
        attemptType(() -> ((Runnable) (Object) object).run());
        attemptType(() -> { synchronized ((Object) null) {} });
        attempt(() -> new Error("a").initCause(new Error("b")).getCause());
        attempt(() -> new Error("a", null).initCause(new Error("b")));
        assert args.length > 0 : "assertions are off";
    }
}
