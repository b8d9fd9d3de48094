/** Pairs of methods, of which only the second needs what the first does without. */
public class Translated {
    enum Colour { RED, GREEN }

    static class Loud {
        static int value;
        static { System.out.println("loud"); }
    }

    interface Shape { int sides(); }
    static class Square implements Shape { public int sides() { return 4; } }
    static class Circle implements Shape { public int sides() { return 0; } }

    static int unguarded(int[] cells) { return cells[0]; }
    static int locked(int[] cells) { synchronized (cells) { return cells[0]; } }
    static int guarded(int[] cells) { return cells[0]; }

    static int early(Colour colour) {
        switch (colour) {
            case RED: return 1;
            default: return 2;
        }
    }

    static int lazy() { return Loud.value + Loud.value; }

    public static void main(String[] args) {
        int[] cells = new int[args.length];
        try {
            guarded(cells);
        } catch (IndexOutOfBoundsException e) {
            Shape shape = new Square();
            System.out.println(shape.sides() + early(Colour.GREEN) + lazy());
        }
        System.out.println(unguarded(cells) + locked(cells));
        instances();
        tables();
        nulls(cells);
        new Orphan().exists();
    }

    static class Private {
        static long start = System.nanoTime();
        long read() { return start; }
    }

    static class Uncaught {
        static long start = System.nanoTime();
        static final Uncaught ONE = new Uncaught();
        long read() { return start; }
    }

    static class Leaky {
        static long start = System.nanoTime();
        static final Leaky ONE = new Leaky();
        long read() { return start; }
    }

    static long instances() {
        long sum = Uncaught.ONE.read();
        try {
            return sum + new Private().read() + Leaky.ONE.read();
        } catch (LinkageError e) {
            return 0;
        }
    }

    static class Table0 { static final int[] CELLS = new int[40000]; }
    static class Table1 { static final int[] CELLS = new int[40000]; }
    static class Table2 { static final int[] CELLS = new int[40000]; }
    enum Afterwards { ONE, TWO }

    static int tables() { return Table0.CELLS[0] + Table1.CELLS[0] + Table2.CELLS[0] + Afterwards.TWO.ordinal(); }

    static int tested(int[] cells, int turns) {
        int sum = 0;
        if (cells != null) while (turns-- > 0) sum += cells.length;
        return sum;
    }

    static int dereferenced(int[] cells, int turns) {
        int sum = cells.length;
        while (turns-- > 0) sum += cells.length;
        return sum;
    }

    static int nulls(int[] cells) {
        try {
            return tested(cells, 2) + dereferenced(cells, 2);
        } catch (NullPointerException e) {
            return 0;
        }
    }

    static class Orphan extends java.io.File {
        Orphan() { super("name"); }
    }
}
