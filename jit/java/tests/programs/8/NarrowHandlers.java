import static support.Show.show;

import java.util.function.IntSupplier;

/** Each error has a handler for it alone, and reaches that by a route of its own. */
public class NarrowHandlers {
    interface Step { int run(int[] cells); }

    static class Last implements Step {
        public int run(int[] cells) { return cells[cells.length]; }
    }

    static class Broken {
        static int zero;
        static final int VALUE = 1 / zero;
    }

    static class Counter {
        synchronized int read(Counter other) { return other.read(null); }
    }

    static int depth(int n, Object leaf) { return n == 0 ? ((String) leaf).length() : depth(n - 1, leaf); }

    static void put(Object[] array, Object value) { array[0] = value; }

    static void putInside(Object[] outer, Object value) { ((Object[]) outer[0])[0] = value; }

    static void onlyFinally(int[] cells) {
        try {
            show(cells[3]);
        } finally {
            show("finally");
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Step step = new Last();
        try { show(step.run(new int[2])); } catch (IndexOutOfBoundsException e) { show(e); }
        try { show(depth(3, 7)); } catch (ClassCastException e) { show("cast"); }
        IntSupplier ratio = () -> 1 % args.length;
        try { show(ratio.getAsInt()); } catch (ArithmeticException e) { show(e); }
        try { show(new int[0][args.length - 1].length); } catch (NegativeArraySizeException e) { show(e); }
        try { show(Broken.VALUE); } catch (ExceptionInInitializerError e) { show(e.getCause()); }
        try { show(Broken.zero); } catch (NoClassDefFoundError e) { show(e.getMessage()); }
        try { System.arraycopy(new int[1], 0, new int[1], 1, 1); } catch (IndexOutOfBoundsException e) { show("copy"); }

        put(new Object[1], 1);
        put(new Number[1], 1);
        put(new Long[1], null);
        try { put(new Long[1], 1); } catch (ArrayStoreException e) { show(e); }
        try { putInside(new Double[1][1], 1); } catch (ArrayStoreException e) { show(e); }
        Comparable<?>[] merged = args.length == 0 ? new Short[1] : new Byte[1];
        try { merged[0] = "text"; } catch (ArrayStoreException e) { show(e); }

        Counter counter = new Counter();
        try { show(counter.read(counter)); } catch (NullPointerException e) { show("null"); }
        Thread other = new Thread(() -> {
            synchronized (counter) { show("the lock was released"); }
        });
        other.start();
        other.join();

        int progress = 0;
        Object held = "first";
        try {
            progress = 1;
            held = new int[0];
            progress = ((int[]) held)[progress++];
        } catch (ArrayIndexOutOfBoundsException e) {
            show(progress, held instanceof int[]);
        }
        onlyFinally(new int[3]);
    }
}
