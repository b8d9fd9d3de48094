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
    private boolean started;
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
                main.started = true;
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
        end();
    }

    /** Follows `main` in a program that can start threads. Not in the JDK. */
    public static void endMain() {
        if (main != null) main.end();
    }

    private synchronized void end() {
        alive = false;
        Native.notifyAll(this);
    }

    public void run() {
        if (task != null) task.run();
    }

    public synchronized void start() {
        if (started) throw new IllegalThreadStateException();
        started = true;
        alive = true;
        Native.spawn(this);
    }

    public final void join() throws InterruptedException { join(0, 0); }
    public final void join(long millis) throws InterruptedException { join(millis, 0); }

    public final void join(long millis, int nanos) throws InterruptedException {
        long limit = Monitors.nanoseconds(millis, nanos);
        long start = Native.nanoTime();
        synchronized (this) {
            for (long left = limit; alive && (limit == 0 || left > 0); left = limit - (Native.nanoTime() - start)) {
                if (limit == 0) Native.await(this);
                else Native.await(this, left);
            }
        }
    }

    public static void sleep(long millis) throws InterruptedException { sleep(millis, 0); }

    public static void sleep(long millis, int nanos) throws InterruptedException {
        long limit = Monitors.nanoseconds(millis, nanos);
        Object neverNotified = new Object();
        synchronized (neverNotified) {
            Native.await(neverNotified, limit);
        }
    }

    public static boolean holdsLock(Object monitor) { return Native.holdsLock(Objects.requireNonNull(monitor)); }
    public static void yield() { Native.yieldNow(); }
    public static void onSpinWait() {}
    public final boolean isAlive() { return alive; }
    public final boolean isDaemon() { return false; }
    public String toString() { return "Thread[" + name + "]"; }
    protected Object clone() throws CloneNotSupportedException { throw new CloneNotSupportedException(); }
    public final String getName() { return name; }
    public final void setName(String name) { this.name = Objects.requireNonNull(name, "name cannot be null"); }
}
