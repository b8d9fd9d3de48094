import static support.Show.*;

import java.util.*;

/** A program's methods may have the names of the library's hidden ones, which the JDK does not have. */
public class Namesakes {
    interface Counted {
        default int count() { return 100; }
        default int version() { return 101; }
        default Object[] copy() { return new Object[] {"own"}; }
    }

    interface Listed {
        Iterator<?> entries();
    }

    static class Defaults extends ArrayList<String> implements Counted { }

    static class Declared extends ArrayList<String> {
        public int count() { return 102; }
        Object read(int index) { return "own"; }
    }

    abstract static class Table extends HashMap<String, String> implements Listed {
        Object first() { return entries().next(); }
    }

    public static void main(String[] args) {
        Defaults defaults = new Defaults();
        defaults.add("a");
        Counted counted = defaults;
        show(defaults.count(), counted.count(), defaults.version(), counted.version(), defaults.copy()[0], defaults);
        Declared declared = new Declared();
        declared.add("b");
        show(declared.count(), declared.read(0), declared.listIterator().next(), declared.subList(0, 1));
        Table table = new Table() {
            public Iterator<?> entries() { return Collections.singleton("own").iterator(); }
        };
        table.put("c", "d");
        show(table.first(), table);
    }
}
