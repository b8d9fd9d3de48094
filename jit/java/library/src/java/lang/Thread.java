package java.lang;

import java.util.Objects;
import unbar.Native;
import unbar.Support;

public class Thread implements Runnable {
    private static final Object LOCK = new Object();
    private static int unnamedCount;
    /** The running threads, linked by `nextRunning`. The main thread is never among them. */
    private static Thread running;
    private static Thread main;

    private final Runnable task;
    private volatile String name;
    private volatile boolean alive;
    private Object handle;
    private long nativeId;
    private Thread nextRunning;

    public Thread() { this((Runnable) null); }
    public Thread(Runnable task) { this(task, nextName()); }
    public Thread(String name) { this(null, name); }

    public Thread(Runnable task, String name) {
        this.task = task;
        this.name = Objects.requireNonNull(name, "'name' is null");
    }

    private static String nextName() {
        synchronized (LOCK) {
            return "Thread-" + unnamedCount++;
        }
    }

    public static Thread currentThread() {
        long id = Native.threadId();
        synchronized (LOCK) {
            for (Thread thread = running; thread != null; thread = thread.nextRunning) {
                if (thread.nativeId == id) return thread;
            }
            if (main == null) {
                main = new Thread("main");
                main.alive = true;
            }
            return main;
        }
    }

    /** The whole life of a started thread. Not in the JDK. */
    public static void live(Thread thread) {
        thread.enter();
        try {
            thread.run();
        } catch (Throwable uncaught) {
            Support.report(thread.name, uncaught);
        }
        thread.leave();
    }

    private void enter() {
        synchronized (LOCK) {
            nativeId = Native.threadId();
            nextRunning = running;
            running = this;
        }
    }

    private void leave() {
        synchronized (LOCK) {
            Thread before = null;
            for (Thread thread = running; thread != this; thread = thread.nextRunning) before = thread;
            if (before == null) running = nextRunning;
            else before.nextRunning = nextRunning;
            nextRunning = null;
        }
        alive = false;
    }

    public void run() {
        if (task != null) task.run();
    }

    public synchronized void start() {
        if (alive || handle != null) throw new IllegalThreadStateException();
        alive = true;
        handle = Native.spawn(this);
    }

    private synchronized Object handle() { return handle; }

    public final void join() throws InterruptedException {
        if (this == main) throw Support.unsupported("joining the main thread");
        Object started = handle();
        if (started != null) Native.join(started);
    }

    public final void join(long millis) throws InterruptedException {
        long start = startWaiting(millis);
        if (millis == 0) join();
        while (alive && millisSince(start) < millis) onSpinWait();
    }

    public static void sleep(long millis) throws InterruptedException {
        long start = startWaiting(millis);
        while (millisSince(start) < millis) onSpinWait();
    }

    private static long startWaiting(long millis) {
        if (millis < 0) throw new IllegalArgumentException("timeout value is negative");
        return Native.nanoTime();
    }

    private static long millisSince(long start) { return (Native.nanoTime() - start) / 1_000_000; }

    public static void yield() {}
    public static void onSpinWait() {}
    public final boolean isAlive() { return alive; }
    public final boolean isDaemon() { return false; }
    public String toString() { return "Thread[" + name + "]"; }
    public final String getName() { return name; }
    public final void setName(String name) { this.name = Objects.requireNonNull(name, "name cannot be null"); }
}
