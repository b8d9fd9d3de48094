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
            if (all.indexOf(hook) >= 0) throw new IllegalArgumentException("Hook previously registered");
            all.threads.add(hook);
        }
    }

    public static boolean remove(Thread hook) {
        synchronized (LOCK) {
            if (hasBegun) throw new IllegalStateException("Shutdown in progress");
            Objects.requireNonNull(hook);
            int index = all == null ? -1 : all.indexOf(hook);
            if (index >= 0) all.threads.remove(index);
            return index >= 0;
        }
    }

    /** Hooks are told apart by identity, whatever their `equals` says. */
    private int indexOf(Thread hook) {
        int index = threads.size() - 1;
        while (index >= 0 && threads.get(index) != hook) index--;
        return index;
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
        // A hook that the program has started itself must not make the exit fail.
        for (int i = threads.size() - 1; i >= 0; i--) if (threads.get(i).getState() != Thread.State.NEW) threads.remove(i);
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
