import static support.Show.*;

import java.io.Serializable;

/** Every array is Serializable and Cloneable, and arrays of those are types of their own. */
public class ArrayInterfaces {
    static class Dot {}
    static class Copyable implements Cloneable {}

    static int count(Serializable... parts) { return parts.length; }

    public static void main(String[] args) {
        Object[] all = {
            new String[1], new Dot[1], new Copyable[1], new int[1], new short[1], new int[1][1], new short[1][1], new Dot[1][1],
            new Object[1], new Serializable[1], new Cloneable[1], new Cloneable[1][1], new int[1][1][1], "text", new Dot(),
        };
        for (Object o : all) {
            show(o.getClass().getName(), o instanceof Serializable, o instanceof Cloneable, o instanceof Serializable[],
                    o instanceof Cloneable[], o instanceof Cloneable[][], Serializable[].class.isInstance(o));
            attemptType(() -> count((Serializable[]) o));
            for (Object[] target : new Object[][] {new Serializable[1], new Cloneable[1], new Cloneable[1][]}) {
                attemptType(() -> target[0] = o);
                attemptType(() -> System.arraycopy(new Object[] {o}, 0, target, 0, 1));
            }
        }
        Serializable either = args.length == 0 ? new short[2] : "text";
        Serializable[] mixed = args.length == 0 ? new int[3][] : new String[1];
        Serializable[] parts = {either, 1, mixed};
        show(count(parts), count(mixed), parts.clone().getClass().getName(), mixed.clone().getClass().getName());
        show(either.equals(parts[0]), either.hashCode() == parts[0].hashCode(), parts[1].toString());
    }
}
