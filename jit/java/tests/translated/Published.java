/** Each `publish` method hands a new object to other threads by a race. */
public class Published {
    static class Box implements Cloneable {
        final long value;
        Box(long value) { this.value = value; }
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static class Table {
        final long[] cells = new long[1];
        Table(long value) { cells[0] = value; }
    }

    static class Plain {
        long value;
        Plain(long value) { this.value = value; }
    }

    static Object shared;

    static void publishBox(long value) { shared = new Box(value); }
    static void publishTable(long value) { shared = new Table(value); }
    static void publishLambda(long value) { shared = (Runnable) () -> System.out.println(value); }
    static void publishPlain(long value) { shared = new Plain(value); }
    static void publishString(char[] text) { shared = new String(text); }

    static void publishRarely(long value) {
        Box box = new Box(value);
        if (value > 1) shared = box;
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        new Thread(() -> System.out.println(shared)).start();
        publishBox(args.length);
        publishTable(args.length);
        publishLambda(args.length);
        publishPlain(args.length);
        publishString(new char[args.length]);
        publishRarely(args.length);
        shared = new Box(1).copy();
    }
}
