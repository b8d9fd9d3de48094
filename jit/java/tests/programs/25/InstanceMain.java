import java.util.List;

/** What plain `javac` 25 accepts. A private `main` is passed over, and an inherited one counts. */
public class InstanceMain extends Launched {
    sealed interface Shape permits Dot, Label {}
    record Dot(int x) implements Shape {}
    record Label(String text) implements Shape {}

    static class Base {
        Base(int x) { report(); }
        void report() {}
    }

    static class Checked extends Base {
        final int y;

        Checked(int x) {
            if (x < 0) throw new IllegalArgumentException();
            y = x;
            super(x);
        }

        void report() { IO.println("early " + y); }
    }

    static { IO.println("initialised"); }

    InstanceMain() { IO.println("made"); }

    private static void main(String[] args) { IO.println("private"); }

    void go() {
        for (Shape shape : List.of(new Dot(1), new Label("q"))) {
            IO.println(switch (shape) {
                case Dot(int _) -> "dot";
                case Label label -> label.text();
            });
        }
        IO.print(new Checked(4).y);
        IO.println();
    }
}

abstract class Launched {
    abstract void go();

    protected void main() { go(); }
}
