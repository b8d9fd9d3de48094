package java.lang;

import unbar.Native;
import unbar.Support;

public class Object {
    public final Class<?> getClass() { return Support.classById(Native.classId(this)); }
    public int hashCode() { return Native.identityHash(this); }
    public boolean equals(Object other) { return this == other; }
    public String toString() { return getClass().getName() + "@" + Integer.toHexString(hashCode()); }

    protected Object clone() throws CloneNotSupportedException {
        if (!(this instanceof Cloneable)) throw new CloneNotSupportedException(getClass().getName());
        return Native.copy(this);
    }

    public final void notify() { Native.notify(Monitors.owned(this)); }
    public final void notifyAll() { Native.notifyAll(Monitors.owned(this)); }
    public final void wait() throws InterruptedException { wait(0, 0); }
    public final void wait(long millis) throws InterruptedException { wait(millis, 0); }

    public final void wait(long millis, int nanos) throws InterruptedException {
        long limit = Monitors.nanoseconds(millis, nanos);
        Thread.currentThread().await(Monitors.owned(this), limit);
    }
}
