package java.lang.ref;

import unbar.Native;

public class ReferenceQueue<T> {
    /** The collector notifies no one, so a thread that waits looks again this often. */
    private static final long POLL_MILLIS = 20;

    final Object cleared = Native.weakQueue();
    private final Object lock = new Object();
    /** Those that the program enqueued itself. */
    private Reference<?> added;

    public ReferenceQueue() {}

    boolean add(Reference<?> reference) {
        synchronized (lock) {
            if (reference.queue == null) return false;
            reference.queue = null;
            reference.isEnqueued = true;
            reference.next = added;
            added = reference;
            Native.notifyAll(lock);
            return true;
        }
    }

    public Reference<? extends T> poll() {
        synchronized (lock) {
            Reference<?> found = added;
            if (found != null) {
                added = found.next;
                found.next = null;
                found.isEnqueued = false;
                return (Reference<? extends T>) found;
            }
            do found = (Reference<?>) Native.nextCleared(cleared);
            while (found != null && !found.wasCollected());
            if (found != null) found.queue = null;
            return (Reference<? extends T>) found;
        }
    }

    public Reference<? extends T> remove() throws InterruptedException { return remove(0); }

    public Reference<? extends T> remove(long millis) throws InterruptedException {
        if (millis < 0) throw new IllegalArgumentException("Negative timeout value");
        long start = Native.nanoTime();
        synchronized (lock) {
            while (true) {
                Reference<? extends T> found = poll();
                long left = millis == 0 ? POLL_MILLIS : millis - (Native.nanoTime() - start) / 1_000_000;
                if (found != null || left <= 0) return found;
                lock.wait(Math.min(left, POLL_MILLIS));
            }
        }
    }
}
