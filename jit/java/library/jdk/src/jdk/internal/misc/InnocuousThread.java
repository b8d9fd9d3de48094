package jdk.internal.misc;

/** The JDK's own helper threads. The JDK's class also hides them from a security manager. */
public final class InnocuousThread extends Thread {
    private InnocuousThread(String name, Runnable task) { super(null, task, name, 0, false); }

    public static Thread newThread(Runnable task) { return newThread("InnocuousThread", task); }
    public static Thread newThread(String name, Runnable task) { return new InnocuousThread(name, task); }
    public static Thread newThread(String name, Runnable task, int priority) { return newThread(name, task); }
    public static Thread newSystemThread(Runnable task) { return newThread(task); }
    public static Thread newSystemThread(String name, Runnable task) { return newThread(name, task); }
    public static Thread newSystemThread(String name, Runnable task, int priority) { return newThread(name, task); }
    public void eraseThreadLocals() { ((Thread_) (Object) this).forgetLocals(); }
}
