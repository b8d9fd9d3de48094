import static support.Show.*;

import java.util.EventListener;
import java.util.concurrent.Phaser;

/** Tests against the JDK's types that the library lacks. */
public class MissingTypes {
    interface Ear extends EventListener {}
    static class Listener implements Ear {}
    static class Orphan extends Phaser {}

    public static void main(String[] args) {
        for (Object o : new Object[] {null, "text", new int[1], new String[1]}) {
            show(o instanceof Phaser, o instanceof Phaser[], o instanceof Orphan, Phaser.class.isInstance(o));
            attemptType(() -> show((Phaser) o));
            attemptType(() -> show((Phaser[]) o));
        }
        for (Object o : new Object[] {new Listener(), new Listener[1], new Ear[1][1], "text"}) {
            show(o instanceof EventListener, o instanceof EventListener[], o instanceof EventListener[][], o instanceof Orphan);
            attemptType(() -> ((EventListener) o).hashCode());
        }
        Class<?> type = args.getClass();
        show(type == Phaser.class, Phaser.class.getName(), Phaser[].class.getSimpleName());
    }
}
