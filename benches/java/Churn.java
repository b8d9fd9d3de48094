/** The program micro/churn.ir, function for function. */
public final class Churn {
    static final class Record {
        Record next;
        long a;
        long b;
        long c;
        long d;
        long e;
        long position;
    }

    static Record[] table;
    static long random;

    /** Stands for `blackhole`. */
    static Record garbage;

    static Record chain() {
        Record chain = null;
        for (int position = 15; position >= 0; position--) {
            Record link = new Record();
            link.next = chain;
            link.position = position;
            chain = link;
        }
        return chain;
    }

    static int randomBelow(int bound) {
        random = random * 6364136223846793005L + 1442695040888963407L;
        return (int) ((random >>> 32) % bound);
    }

    static void fill(int chains) {
        table = new Record[chains];
        for (int slot = chains - 1; slot >= 0; slot--) {
            table[slot] = chain();
        }
    }

    static void replace(long chains) {
        for (; chains > 0; chains--) {
            garbage = chain();
            garbage = chain();
            garbage = chain();
            table[randomBelow(table.length)] = chain();
        }
    }

    static void check() {
        for (int slot = table.length - 1; slot >= 0; slot--) {
            Record link = table[slot];
            for (int expected = 0; expected < 16; expected++) {
                if (link.position != expected) {
                    throw new IllegalStateException("a chain is out of order");
                }
                link = link.next;
            }
        }
    }

    public static void main(String[] args) {
        fill(Integer.parseInt(args[0]));
        replace(Long.parseLong(args[1]));
        check();
        System.out.println("last draw " + random);
    }
}
