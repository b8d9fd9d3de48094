package unbar;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The threads that run as the program ends. With no instance, none of this reaches a program. */
public final class Hooks {
    private static final Object LOCK = new Object();
    private static Hooks all;
    private static boolean hasBegun;

    private final List<Thread> threads = new ArrayList<>();

    private Hooks() {}

    public static void add(Thread hook) {
        synchronized (LOCK) {
            if (hasBegun) throw new IllegalStateException("Shutdown in progress");
            if (hook.isAlive()) throw new IllegalArgumentException("Hook already running");
            if (all == null) all = new Hooks();
            if (all.threads.contains(hook)) throw new IllegalArgumentException("Hook previously registered");
            all.threads.add(hook);
        }
    }

    public static boolean remove(Thread hook) {
        synchronized (LOCK) {
            if (hasBegun) throw new IllegalStateException("Shutdown in progress");
            return all != null && all.threads.remove(Objects.requireNonNull(hook));
        }
    }

    /** A second caller waits for the first. */
    public static synchronized void runAll() {
        synchronized (LOCK) {
            if (hasBegun) return;
            hasBegun = true;
        }
        if (all != null) all.run();
    }

    private void run() {
        for (Thread hook : threads) hook.start();
        for (Thread hook : threads) {
            while (hook.isAlive()) {
                try {
                    hook.join();
                } catch (InterruptedException ignored) {
                    // The hooks get their time whatever happens to this thread.
                }
            }
        }
    }
}
