package java.lang;

import java.util.Objects;
import unbar.Support;

/** A name and a handler for some threads. */
public class ThreadGroup implements Thread.UncaughtExceptionHandler {
    static final ThreadGroup MAIN = new ThreadGroup("main", new ThreadGroup("system", null));

    private final ThreadGroup parent;
    private final String name;

    private ThreadGroup(String name, ThreadGroup parent) {
        this.parent = parent;
        this.name = name;
    }

    public ThreadGroup(String name) { this(Thread.currentThread().getThreadGroup(), name); }
    public ThreadGroup(ThreadGroup parent, String name) { this(name, Objects.requireNonNull(parent)); }

    public final String getName() { return name; }
    public final ThreadGroup getParent() { return parent; }
    public final int getMaxPriority() { return Thread.MAX_PRIORITY; }
    public String toString() { return getClass().getName() + "[name=" + name + ",maxpri=10]"; }

    public final boolean parentOf(ThreadGroup group) { return group != null && (group == this || parentOf(group.parent)); }
    public final void destroy() {}
    public int enumerate(Thread[] into) { return enumerate(into, true); }

    public final void interrupt() {
        for (Thread thread : Thread_.alive()) if (parentOf(thread.getThreadGroup())) thread.interrupt();
    }

    public int activeCount() {
        int count = 0;
        for (Thread thread : Thread_.alive()) if (parentOf(thread.getThreadGroup())) count++;
        return count;
    }

    public int enumerate(Thread[] into, boolean goesDown) {
        int count = 0;
        for (Thread thread : Thread_.alive()) {
            ThreadGroup group = thread.getThreadGroup();
            if (count < into.length && (goesDown ? parentOf(group) : group == this)) into[count++] = thread;
        }
        return count;
    }

    public void uncaughtException(Thread thread, Throwable error) {
        Thread.UncaughtExceptionHandler next = parent != null ? parent : Thread.getDefaultUncaughtExceptionHandler();
        if (next != null) next.uncaughtException(thread, error);
        else Support.report(thread.getName(), error);
    }
}
