package java.lang.ref;

import unbar.Native;

/** A reference is a `Weak` of the IR, which has this object as its owner. */
public abstract class Reference<T> {
    private volatile Object weak;
    /** Null once it has been enqueued. */
    ReferenceQueue<? super T> queue;
    Reference<?> next;
    boolean isEnqueued;

    Reference(T referent) { this(referent, null); }

    Reference(T referent, ReferenceQueue<? super T> queue) {
        this.queue = queue;
        if (referent != null) weak = Native.weak(referent, null, this, queue == null ? null : queue.cleared);
    }

    final T referent() {
        Object own = weak;
        return own == null ? null : (T) Native.weakKey(own);
    }

    /** Whether the collector, and not the program, cleared it. */
    final boolean wasCollected() { return weak != null && referent() == null; }

    public T get() { return referent(); }
    public final boolean refersTo(T object) { return referent() == object; }
    public void clear() { weak = null; }
    public boolean isEnqueued() { return isEnqueued || queue != null && wasCollected(); }
    public static void reachabilityFence(Object object) { Native.keep(object); }
    protected Object clone() throws CloneNotSupportedException { throw new CloneNotSupportedException(); }

    public boolean enqueue() {
        ReferenceQueue<? super T> own = queue;
        weak = null;
        return own != null && own.add(this);
    }
}
