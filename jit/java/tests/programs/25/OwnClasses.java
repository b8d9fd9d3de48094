import static support.Show.*;

import java.io.*;
import java.lang.constant.*;
import java.lang.reflect.Type;
import java.util.*;
import java.util.random.RandomGenerator;

/** Where the library's classes stand among the JDK's types, and how they treat a program's own kin. */
public class OwnClasses {
    enum Key implements Cloneable {
        A, B;

        Object twin() throws CloneNotSupportedException { return clone(); }
    }

    static class Worker extends Thread implements Cloneable {
        Object twin() throws CloneNotSupportedException { return clone(); }
    }

    /** Its `toString` is not its text. */
    static class Letters implements CharSequence {
        public int length() { return 2; }
        public char charAt(int index) { return (char) ('a' + index); }
        public CharSequence subSequence(int from, int to) { return "ab".substring(from, to); }
        public String toString() { return "letters"; }
    }

    static class Miscounted extends AbstractCollection<Integer> {
        final int size;

        Miscounted(int size) { this.size = size; }

        public int size() { return size; }
        public Iterator<Integer> iterator() { return List.of(1, 2, 3).iterator(); }
    }

    static class Traced extends RuntimeException {
        Traced() { super("message"); }
        Traced(boolean trace) { super("message", new Error(), true, trace); }

        public Throwable fillInStackTrace() {
            show("filling in", getMessage(), getCause());
            return this;
        }
    }

    static void types() {
        for (Object it : List.of(1, 'c', 2.5, true, "text", Key.A, Key.class, Locale.US, new Random(), System.out)) {
            show(it instanceof Constable, it instanceof ConstantDesc, it instanceof Type, it instanceof Serializable,
                    it instanceof Cloneable, it instanceof RandomGenerator, it instanceof FilterOutputStream);
        }
        for (Class<?> type : List.of(LinkedHashMap.class, TreeMap.class, TreeSet.class, LinkedList.class,
                StringBuilder.class, AbstractMap.SimpleEntry.class, PrintStream.class)) {
            for (; type != null; type = type.getSuperclass()) show(type, type.getName() == type.getName());
        }
        show(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);
        show(new int[0].getClass().getComponentType() == int.class, int.class.isPrimitive(), int.class.isInstance(1));
    }

    static void clones() {
        attempt(Key.A::twin);
        attempt(new Worker()::twin);
        for (Locale it : List.of(Locale.ROOT, Locale.ENGLISH, Locale.US)) {
            show(it, it.hashCode(), it.clone().equals(it), it.equals(Locale.US));
        }
    }

    static <T> Object[] constantsOf(Class<T> type) { return type.getEnumConstants(); }

    static void sequences() {
        CharSequence own = new Letters();
        show(new StringBuilder(own).append(own).insert(1, own).repeat(own, 2).append((Object) own));
        show(new StringBuffer(own).append(own).insert(1, own).repeat(own, 2).append((CharSequence) null));
        show("ab".contentEquals(own), "ab".contains(own), String.join(own, own, own));
        StringJoiner joiner = new StringJoiner(own, own, own).add(own).add(own);
        show(joiner, joiner.length(), new StringJoiner("").setEmptyValue(own).length());
    }

    static void arrays() {
        for (int size = 0; size < 6; size++) {
            show(Arrays.toString(new Miscounted(size).toArray()));
            for (int length = 0; length < 6; length++) {
                Integer[] given = Collections.nCopies(length, 9).toArray(new Integer[0]);
                Integer[] result = new Miscounted(size).toArray(given);
                show(Arrays.toString(result), result == given);
            }
        }
        attempt(() -> constantsOf(Key.class)[0] = "no key");
    }

    static void throwables() {
        show(new Traced(), new Traced(true), new Traced(false));
        for (Throwable it : List.of(new ExceptionInInitializerError(), new ExceptionInInitializerError("a"),
                new ClassNotFoundException(), new ClassNotFoundException("b"), new LinkageError("c"),
                new LinkageError("d", null), new InternalError(new Error("e")), new ReflectiveOperationException())) {
            attempt(() -> it + " " + it.getCause() + " " + it.initCause(null));
        }
    }

    static void streams() throws IOException {
        OutputStream upper = new FilterOutputStream(System.out) {
            public void write(int b) throws IOException { out.write(Character.toUpperCase(b)); }
        };
        upper.write("filtered\n".getBytes());
        upper.flush();
    }

    public static void main(String[] args) throws IOException {
        types();
        clones();
        sequences();
        arrays();
        throwables();
        streams();
    }
}
