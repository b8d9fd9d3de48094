package java.lang.ref;

import unbar.Native;

/**
 * Each referent is the value of a `Weak` whose key is the current epoch. When memory is short the epoch ends, and
 * the references are weak until they are next read.
 */
public class SoftReference<T> extends Reference<T> {
    private static volatile Object epoch = new Object();

    private volatile Object pin;

    public SoftReference(T referent) { this(referent, null); }

    public SoftReference(T referent, ReferenceQueue<? super T> queue) {
        super(referent, queue);
        if (Native.heapUsed() > Native.heapLimit() / 2) epoch = new Object();
        pin = Native.weak(epoch, referent, null, null);
    }

    public T get() {
        T referent = referent();
        Object own = pin;
        if (referent != null && own != null && Native.weakKey(own) != epoch) pin = Native.weak(epoch, referent, null, null);
        return referent;
    }

    public void clear() {
        pin = null;
        super.clear();
    }
}
