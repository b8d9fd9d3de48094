import static support.Show.show;

/** Each case has a local that was once known not to be null, or seems so. Its use must still throw. */
public class NullLocals {
    static class Node {
        Node next;
        int value;

        Node(Node next) { this.next = next; }

        int plus(Node other) { return value; }
    }

    interface Case { int run(Node a, Node b); }

    static void fail() { throw new IllegalStateException(); }

    static final Case[] CASES = {
        (a, b) -> { int sum = a.value; a = b; return sum + a.value; },
        (a, b) -> a.plus(a = b) + a.value,
        (a, b) -> { if (a == null) return a.value; return 1; },
        (a, b) -> { if (a != null) show("some"); return a.value; },
        (a, b) -> { if (a != null) { } return a.value; },
        (a, b) -> { Object o = a; if (o instanceof Node) return 1; return o.hashCode(); },
        (a, b) -> { int n = 0; for (Node c = new Node(a); n < 5; n++) c = c.next; return n; },
        (a, b) -> { Node c; if ((c = a) != (a = b)) return c.value + a.value; return c.value; },
        (a, b) -> { Node c, d; if ((c = d = a) == null) return d.value; d = b; return c.value + d.value; },
        (a, b) -> { Node c = b == null ? new Node(null) : a; return c.value; },
        (a, b) -> (b == null ? a : b).value + a.value + b.value,
        (a, b) -> { try { return a.value; } catch (NullPointerException e) { show("again"); return a.value; } },
        (a, b) -> {
            Node c = new Node(null);
            try { fail(); c = a; } catch (IllegalStateException e) { show(c.value); }
            try { c = b; fail(); } catch (IllegalStateException e) { return c.value; }
            return 1;
        },
        (a, b) -> { Node[] all = {a, b}; int i = 0; all[i++].value += 2; return all[i].value++ + b.value; },
        (a, b) -> { Object o = a; Node c = (Node) o; return c.value; },
        (a, b) -> { Object o = b == null ? a : new int[1]; return o.equals(o) ? 1 : 0; },
    };

    public static void main(String[] args) {
        for (int index = 0; index < CASES.length; index++) {
            for (int nulls = 0; nulls < 4; nulls++) {
                Node a = (nulls & 1) == 0 ? new Node(null) : null, b = (nulls & 2) == 0 ? new Node(a) : null;
                try {
                    show(index + " " + nulls + " " + CASES[index].run(a, b));
                } catch (NullPointerException e) {
                    show(index + " " + nulls + " null");
                }
            }
        }
    }
}
