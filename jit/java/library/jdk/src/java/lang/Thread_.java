package java.lang;

import java.time.Duration;
import unbar.Hooks;
import unbar.Host;
import unbar.Native;
import unbar.Support;
import unbar.Traces;

/** Adds groups, thread locals and parking to the shared `Thread`. */
public class Thread_ implements Runnable {
    private static native Thread_ currentThread();
    private static native String nextName();
    static native Thread[] alive();
    private native void block(Object monitor, long nanoseconds);
    private native void fail(Throwable error);
    public native void run();
    public native boolean isAlive();
    public native String getName();
    public native int getPriority();
    public native void join(long millis, int nanos) throws InterruptedException;
    public static native void sleep(long millis, int nanos) throws InterruptedException;
    public static native Thread.UncaughtExceptionHandler getDefaultUncaughtExceptionHandler();
    private Thread_(Runnable task, String name) { throw null; }

    private Object bed;
    private long tid;
    private boolean hasPermit;
    private volatile boolean interrupted;
    private volatile Thread.State state;
    private volatile Thread.UncaughtExceptionHandler handler;

    /** Null stands for the main group. */
    private ThreadGroup group;
    private volatile ClassLoader contextLoader;
    private volatile boolean hasContextLoader;
    private Object[] scopedValueCache;
    private Object scopedValueBindings;

    // The JDK's classes use these by name.
    ThreadLocal.ThreadLocalMap threadLocals;
    ThreadLocal.ThreadLocalMap inheritableThreadLocals;
    ThreadLocal.ThreadLocalMap terminatingThreadLocals;
    Object inheritedAccessControlContext;
    volatile Object parkBlocker;
    long threadLocalRandomSeed;
    int threadLocalRandomProbe;
    int threadLocalRandomSecondarySeed;

    public Thread_(ThreadGroup group, Runnable task) { this(group, task, nextName()); }
    public Thread_(ThreadGroup group, String name) { this(group, null, name); }
    public Thread_(ThreadGroup group, Runnable task, String name) { this(group, task, name, 0); }
    public Thread_(ThreadGroup group, Runnable task, String name, long stack) { this(group, task, name, stack, true); }

    public Thread_(ThreadGroup group, Runnable task, String name, long stack, boolean inheritsLocals) {
        this(task, name);
        if (group != null) this.group = group;
        if (!inheritsLocals) inheritableThreadLocals = null;
    }

    // A builder of platform threads calls these. Its only characteristic is that of inheriting no locals.
    Thread_(ThreadGroup group, String name, int characteristics, Runnable task, long stack) {
        this(group, task, name, stack, characteristics == 0);
    }

    Thread_(ThreadGroup group, String name, int characteristics, Runnable task, long stack, java.security.AccessControlContext unused) {
        this(group, name, characteristics, task, stack);
    }

    public static Thread.Builder.OfPlatform ofPlatform() { return new ThreadBuilders.PlatformThreadBuilder(); }
    static String genThreadName() { return nextName(); }
    void daemon(boolean isOn) { ((Thread) (Object) this).setDaemon(isOn); }
    void priority(int priority) { ((Thread) (Object) this).setPriority(priority); }
    void uncaughtExceptionHandler(Thread.UncaughtExceptionHandler handler) { this.handler = handler; }

    // `ScopedValue` keeps its state in the thread. With no bindings in the field, there are none on the stack.
    static Object[] scopedValueCache() { return currentThread().scopedValueCache; }
    static void setScopedValueCache(Object[] cache) { currentThread().scopedValueCache = cache; }
    static Object scopedValueBindings() { return currentThread().scopedValueBindings; }
    static void setScopedValueBindings(Object bindings) { currentThread().scopedValueBindings = bindings; }
    static Object findScopedValueBindings() { return null; }
    static void ensureMaterializedForStackWalk(Object bindings) {}

    private void inherit(Thread_ parent) {
        group = parent.group;
        contextLoader = parent.contextLoader;
        hasContextLoader = parent.hasContextLoader;
        if (parent.inheritableThreadLocals instanceof ThreadLocal.ThreadLocalMap) {
            inheritableThreadLocals = ThreadLocal.createInheritedMap(parent.inheritableThreadLocals);
        }
    }

    /** The JDK catches little above a thread, so its errors are made from traps, and its code needs no tests. */
    private void runAndReport() {
        Throwable uncaught = Native.attempt(this);
        if (uncaught != null) fail(uncaught);
        forgetLocals();
    }

    public final void forgetLocals() { threadLocals = inheritableThreadLocals = null; }

    private Thread.UncaughtExceptionHandler lastHandler() {
        return group != null ? group : getDefaultUncaughtExceptionHandler();
    }

    private static void shutDown() { Hooks.runAll(); }

    /** A limit of 0 is none. */
    public static void park(long nanoseconds) {
        Thread_ self = currentThread();
        synchronized (self.bed) {
            if (!self.hasPermit && !self.interrupted) self.block(self.bed, nanoseconds);
            self.hasPermit = false;
        }
    }

    public static void unpark(Thread_ thread) {
        synchronized (thread.bed) {
            thread.hasPermit = true;
            Native.notify(thread.bed);
        }
    }

    public static void sleep(Duration time) throws InterruptedException {
        if (!time.isNegative()) sleep(time.toMillis(), time.getNano() % 1_000_000);
    }

    public final boolean join(Duration time) throws InterruptedException {
        if (state == Thread.State.NEW) throw new IllegalThreadStateException("Thread not started");
        if (!time.isNegative() && !time.isZero()) join(time.toMillis(), time.getNano() % 1_000_000);
        return !isAlive();
    }

    public final ThreadGroup getThreadGroup() {
        return state == Thread.State.TERMINATED ? null : group != null ? group : ThreadGroup.MAIN;
    }

    public Thread.UncaughtExceptionHandler getUncaughtExceptionHandler() {
        return state == Thread.State.TERMINATED ? null : handler != null ? handler : getThreadGroup();
    }

    public ClassLoader getContextClassLoader() {
        return hasContextLoader ? contextLoader : ClassLoader.getSystemClassLoader();
    }

    public void setContextClassLoader(ClassLoader loader) {
        contextLoader = loader;
        hasContextLoader = true;
    }

    public StackTraceElement[] getStackTrace() {
        if (this != currentThread()) throw Support.unsupported("the stack trace of another thread");
        return Traces.elements(Native.backtrace(), null);
    }

    public String toString() {
        ThreadGroup own = getThreadGroup();
        String id = Host.isBefore(21) ? "" : "#" + tid + ",";
        return "Thread[" + id + getName() + "," + getPriority() + "," + (own == null ? "" : own.getName()) + "]";
    }

    public static int activeCount() { return currentThread().getThreadGroup().activeCount(); }
    public static int enumerate(Thread[] into) { return currentThread().getThreadGroup().enumerate(into); }
    public static void dumpStack() { new Exception("Stack trace").printStackTrace(); }
    public final void checkAccess() {}
    static Thread_ currentCarrierThread() { return currentThread(); }
    /** No channel blocks in a way that an interruption could end. */
    static void blockedOn(sun.nio.ch.Interruptible blocker) {}

    ThreadLocal.ThreadLocalMap threadLocals() { return threadLocals; }
    ThreadLocal.ThreadLocalMap inheritableThreadLocals() { return inheritableThreadLocals; }
    ThreadLocal.ThreadLocalMap terminatingThreadLocals() { return terminatingThreadLocals; }
    void setThreadLocals(ThreadLocal.ThreadLocalMap map) { threadLocals = map; }
    void setInheritableThreadLocals(ThreadLocal.ThreadLocalMap map) { inheritableThreadLocals = map; }
    void setTerminatingThreadLocals(ThreadLocal.ThreadLocalMap map) { terminatingThreadLocals = map; }
}
