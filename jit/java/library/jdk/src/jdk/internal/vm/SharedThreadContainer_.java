package jdk.internal.vm;

/** Containers serve virtual threads and thread dumps. A pool's threads start without one. */
public class SharedThreadContainer_ {
    private SharedThreadContainer_(int marker) {}

    public static SharedThreadContainer_ create(String name) { return new SharedThreadContainer_(0); }
    public void start(Thread thread) { thread.start(); }
    public void close() {}
}
