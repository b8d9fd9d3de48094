import static support.Show.*;

import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.*;

/** What still runs after memory, the stack or the main class has failed. */
public class Aftermath {
    static final ReentrantLock LOCK = new ReentrantLock();
    static long[] kept;
    static int value = 1;

    static class Hook extends Thread {
        public void run() {
            try {
                show(value);
            } catch (NoClassDefFoundError error) {
                show(error);
            }
        }
    }

    static void grow(int length) {
        LOCK.lock();
        try {
            kept = new long[length];
        } finally {
            LOCK.unlock();
        }
    }

    static {
        try {
            grow(Integer.MAX_VALUE);
        } catch (OutOfMemoryError error) {
            show("locked", LOCK.isLocked());
        }
        try {
            Pattern.compile("(".repeat(400000) + ")".repeat(400000));
        } catch (PatternSyntaxException error) {
            show(error.getDescription());
        }
        Runtime.getRuntime().addShutdownHook(new Hook());
        if (value == 1) throw new IllegalStateException();
    }

    public static void main(String[] args) {}
}
