import static support.Show.show;

/** Initialisers that look harmless, and that would go wrong if they ran before `main`. */
public class EarlyInitialisers {
    static class Shared {
        static int counter = 1;
        static final int[] CELLS = {1, 2};
        static final Shared ONE = new Shared();
        int field = 1;
    }

    static class ReadsStatic { static final int SEEN = Shared.counter; }
    static class ReadsElement { static final int SEEN = Shared.CELLS[0]; }
    static class ReadsClone { static final int[] SEEN = Shared.CELLS.clone(); }
    static class ReadsField { static final int SEEN = Shared.ONE.field; }
    static class WritesStatic { static int unused = Shared.counter = 7; }
    static class WritesElement { static int unused = Shared.CELLS[1] = 7; }
    static class WritesField { static int unused = Shared.ONE.field = 7; }

    static class Loud { static { show("loud"); } }
    static class QuietChild extends Loud { static int value = 3; }
    static class MakesLoud { static Object made = new Loud(); }

    static class Ping { static int value = Pong.VALUE + 1; static final int VALUE = value; }
    static class Pong { static final int VALUE = Ping.VALUE + 10; }

    static class NeverEnds { static int value; static { while (value == 0) value *= 2; } }
    static class BadIndex { static int value = (new int[1])[1]; }
    static class BadDivision { static long zero; static long value = 1 / zero; }
    static class BadStore { static Object[] cells = new String[1]; static { cells[0] = cells; } }

    enum Sign {
        PLUS { int apply(int x) { return x; } },
        MINUS { int apply(int x) { return -x; } };

        static final int[] TABLE = new int[4];
        static { for (int i = 0; i < TABLE.length; i++) TABLE[i] = MINUS.apply(i * i); }

        abstract int apply(int x);
    }

    public static void main(String[] args) {
        Shared.counter = Shared.CELLS[0] = Shared.ONE.field = 5;
        show(ReadsStatic.SEEN, ReadsElement.SEEN, ReadsClone.SEEN[0], ReadsField.SEEN, Shared.CELLS[1]);
        show(WritesStatic.unused, WritesElement.unused, WritesField.unused);
        show(Shared.counter, Shared.CELLS[1], Shared.ONE.field);
        show(QuietChild.value, MakesLoud.made != null);
        if (args.length > 0) show(Ping.value, NeverEnds.value, BadIndex.value, BadDivision.value, BadStore.cells);
        show(Pong.VALUE, Ping.value, Sign.TABLE[3]);
    }
}
