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
        new Orphan().exists();
    }

    static class Orphan extends java.io.File {
        Orphan() { super("name"); }
    }
}
