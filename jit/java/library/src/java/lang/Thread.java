package java.lang;

import java.util.Objects;
import unbar.Native;
import unbar.Support;

public class Thread implements Runnable {
    public static final int MIN_PRIORITY = 1;
    public static final int NORM_PRIORITY = 5;
    public static final int MAX_PRIORITY = 10;

    public enum State { NEW, RUNNABLE, BLOCKED, WAITING, TIMED_WAITING, TERMINATED }

    public interface UncaughtExceptionHandler {
        void uncaughtException(Thread thread, Throwable error);
    }

    /** It guards the statics, and is notified when a thread ends. */
    private static final Object LOCK = new Object();
    /** Each thread writes itself here, by its native id. A miss goes to the list. */
    private static final Thread[] RECENT = new Thread[64];
    private static int unnamedCount;
    private static long madeCount;
    /** The threads that have started and not ended, linked by `nextRunning`. The main thread is never among them. */
    private static Thread running;
    private static volatile UncaughtExceptionHandler defaultHandler;

    private final Runnable task;
    private final long tid;
    private volatile String name;
    private volatile boolean daemon;
    private volatile int priority = NORM_PRIORITY;
    private volatile UncaughtExceptionHandler handler;
    private volatile State state = State.NEW;
    private volatile boolean interrupted;
    /** The monitor that it is in `wait` for. */
    private volatile Waking waking;
    /** The monitor that it sleeps and parks on, which guards `hasPermit`. */
    private final Object bed = new Object();
    private boolean hasPermit;
    private long nativeId = -1;
    private Thread nextRunning;

    public Thread() { this((Runnable) null); }
    public Thread(Runnable task) { this(task, nextName()); }
    public Thread(String name) { this(null, name); }
    public Thread(Runnable task, String name) { this(currentThread(), task, name); }

    /** Only the main thread and the library's own have no parent. */
    private Thread(Thread parent, Runnable task, String name) {
        this.task = task;
        this.name = Objects.requireNonNull(name, "'name' is null");
        synchronized (LOCK) {
            tid = ++madeCount;
        }
        if (parent != null) {
            daemon = parent.daemon;
            priority = parent.priority;
            inherit(parent);
        }
    }

    // The JDK's library has more to do at these three points.
    private void inherit(Thread parent) {}
    private UncaughtExceptionHandler lastHandler() { return defaultHandler; }
    private static void shutDown() {}

    private static String nextName() {
        synchronized (LOCK) {
            return "Thread-" + unnamedCount++;
        }
    }

    public static Thread currentThread() {
        long id = Native.hasThreads() ? Native.threadId() : 0;
        Thread recent = RECENT[(int) id & 63];
        if (recent == null || recent.nativeId != id) RECENT[(int) id & 63] = recent = find(id);
        return recent;
    }

    private static Thread find(long id) {
        synchronized (LOCK) {
            for (Thread thread = running; thread != null; thread = thread.nextRunning) {
                if (thread.nativeId == id) return thread;
            }
            if (Support.mainThread == null) {
                Thread main = new Thread(null, null, "main");
                main.state = State.RUNNABLE;
                main.nativeId = id;
                Support.mainThread = main;
            }
            return Support.mainThread;
        }
    }

    // Starting and ending

    public void run() {
        if (task != null) task.run();
    }

    public void start() {
        synchronized (LOCK) {
            if (state != State.NEW) throw new IllegalThreadStateException();
            state = State.RUNNABLE;
            nextRunning = running;
            running = this;
        }
        Native.spawn(this);
    }

    /** The whole life of a started thread. Not in the JDK. */
    public static void live(Thread thread) {
        // Only a thread of the library's own, which needs no more than this, is spawned without `start`.
        if (thread instanceof Waking.Caller caller) {
            caller.wake();
            return;
        }
        synchronized (LOCK) {
            thread.nativeId = Native.threadId();
        }
        thread.runAndReport();
        thread.end();
        synchronized (LOCK) {
            Thread before = null;
            for (Thread other = running; other != thread; other = other.nextRunning) before = other;
            if (before == null) running = thread.nextRunning;
            else before.nextRunning = thread.nextRunning;
            thread.nextRunning = null;
            if (RECENT[(int) thread.nativeId & 63] == thread) RECENT[(int) thread.nativeId & 63] = null;
            thread.nativeId = -1;
            Native.notifyAll(LOCK);
        }
    }

    private void runAndReport() {
        try {
            run();
        } catch (Throwable uncaught) {
            fail(uncaught);
        }
    }

    private void fail(Throwable error) {
        UncaughtExceptionHandler chosen = handler != null ? handler : lastHandler();
        // As an `instanceof`, this keeps the `catch` below out of a program that has no handler.
        if (chosen instanceof UncaughtExceptionHandler) tell(chosen, error);
        else Support.report(name, error);
    }

    private void tell(UncaughtExceptionHandler chosen, Throwable error) {
        try {
            chosen.uncaughtException(this, error);
        } catch (Throwable second) {
            System.err.println("\nException: " + second.getClass().getName()
                    + " thrown from the UncaughtExceptionHandler in thread \"" + name + "\"");
        }
    }

    /** Not in the JDK. */
    public static void failMain(Throwable error) { currentThread().fail(error); }

    /** Follows `main`, and waits for all threads but the daemons. Not in the JDK. */
    public static void endMain(int status) {
        if (Native.hasThreads()) {
            Support.mainThread.end();
            synchronized (LOCK) {
                while (hasRunning(false)) Native.await(LOCK);
            }
        }
        shutDown();
        if (hasRunning(true)) Native.exit(status);
    }

    private static boolean hasRunning(boolean daemon) {
        synchronized (LOCK) {
            Thread thread = running;
            while (thread != null && thread.daemon != daemon) thread = thread.nextRunning;
            return thread != null;
        }
    }

    /** All that are alive, the oldest first. */
    static Thread[] alive() {
        currentThread();
        synchronized (LOCK) {
            int count = Support.mainThread.isAlive() ? 1 : 0;
            for (Thread thread = running; thread != null; thread = thread.nextRunning) count++;
            Thread[] all = new Thread[count];
            all[0] = Support.mainThread;
            for (Thread thread = running; thread != null; thread = thread.nextRunning) all[--count] = thread;
            return all;
        }
    }

    private synchronized void end() {
        state = State.TERMINATED;
        Native.notifyAll(this);
    }

    public final void join() throws InterruptedException { join(0, 0); }
    public final void join(long millis) throws InterruptedException { join(millis, 0); }

    public final synchronized void join(long millis, int nanos) throws InterruptedException {
        long limit = Monitors.nanoseconds(millis, nanos);
        long start = Native.nanoTime();
        for (long left = limit; isAlive() && (limit == 0 || left > 0); left = limit - (Native.nanoTime() - start)) {
            currentThread().await(this, limit == 0 ? 0 : left);
        }
    }

    // Waiting, and interruption

    /** Wakes the threads that wait for a monitor. The others among them take that for a spurious wake-up. */
    private static final class Waking {
        private final Object monitor;
        private volatile boolean hasCaller;

        Waking(Object monitor) { this.monitor = monitor; }

        /** The monitor's owner may be waiting for the interrupter, so another thread takes the lock. */
        void request() {
            if (Native.holdsLock(monitor)) {
                Native.notifyAll(monitor);
            } else if (!hasCaller) {
                hasCaller = true;
                Native.spawn(new Caller());
            }
        }

        final class Caller extends Thread {
            Caller() { super(null, null, "waker"); }

            void wake() {
                synchronized (monitor) {
                    Native.notifyAll(monitor);
                }
            }
        }
    }

    /** This thread must be the current one, and own the monitor. A limit of 0 is none. */
    private void block(Object monitor, long nanoseconds) {
        State before = state;
        state = nanoseconds == 0 ? State.WAITING : State.TIMED_WAITING;
        if (nanoseconds == 0) Native.await(monitor);
        else Native.await(monitor, nanoseconds);
        state = before;
    }

    /** As `Object.wait`. */
    final void await(Object monitor, long nanoseconds) throws InterruptedException {
        waking = new Waking(monitor);
        boolean waits = !interrupted;
        if (waits) block(monitor, nanoseconds);
        waking = null;
        if (interrupted()) {
            // What woke it may have been a notification, which must not be lost.
            if (waits) Native.notify(monitor);
            throw new InterruptedException();
        }
    }

    public static void sleep(long millis) throws InterruptedException { sleep(millis, 0); }

    public static void sleep(long millis, int nanos) throws InterruptedException {
        long limit = Monitors.nanoseconds(millis, nanos);
        long start = Native.nanoTime();
        Thread self = currentThread();
        synchronized (self.bed) {
            for (long left = limit; left > 0 && !self.interrupted; left = limit - (Native.nanoTime() - start)) {
                self.block(self.bed, left);
            }
        }
        if (interrupted()) throw new InterruptedException("sleep interrupted");
    }

    public void interrupt() {
        interrupted = true;
        synchronized (bed) {
            hasPermit = true;
            Native.notify(bed);
        }
        Waking current = waking;
        if (current != null) current.request();
    }

    public static boolean interrupted() {
        Thread self = currentThread();
        boolean was = self.interrupted;
        if (was) self.interrupted = false;
        return was;
    }

    public boolean isInterrupted() { return interrupted; }

    // Properties

    public final void setDaemon(boolean on) {
        synchronized (LOCK) {
            if (isAlive()) throw new IllegalThreadStateException();
            daemon = on;
        }
    }

    public final void setPriority(int priority) {
        if (priority < MIN_PRIORITY || priority > MAX_PRIORITY) throw new IllegalArgumentException();
        this.priority = priority;
    }

    public final boolean isAlive() {
        State now = state;
        return now != State.NEW && now != State.TERMINATED;
    }

    public static void setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler) {
        // The main thread looks for a handler only once it has its object.
        currentThread();
        defaultHandler = handler;
    }

    public static UncaughtExceptionHandler getDefaultUncaughtExceptionHandler() { return defaultHandler; }
    public void setUncaughtExceptionHandler(UncaughtExceptionHandler handler) { this.handler = handler; }
    public static boolean holdsLock(Object monitor) { return Native.holdsLock(Objects.requireNonNull(monitor)); }
    public static void yield() { Native.yieldNow(); }
    public static void onSpinWait() {}
    public State getState() { return state; }
    public final boolean isDaemon() { return daemon; }
    public final boolean isVirtual() { return false; }
    public final int getPriority() { return priority; }
    public final long threadId() { return tid; }
    public long getId() { return tid; }
    public String toString() { return "Thread[" + name + "]"; }
    protected Object clone() throws CloneNotSupportedException { throw new CloneNotSupportedException(); }
    public final String getName() { return name; }
    public final void setName(String name) { this.name = Objects.requireNonNull(name, "name cannot be null"); }
}
