import static support.Show.*;

import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;

/** Seldom used corners of threads, hooks, classes and calendars. */
public class Corners {
    static class Hook extends Thread {
        public void run() { show("hook"); }
        public boolean equals(Object other) { return true; }
        public int hashCode() { return 0; }
    }

    record Noisy(String name) {
        public boolean equals(Object other) {
            show("compared", name);
            return true;
        }
    }

    record Pair(Noisy first, Noisy second) {}

    static void interruptGroup() throws InterruptedException {
        new InheritableThreadLocal<String>() {
            protected String childValue(String value) {
                show("inherited");
                return value;
            }
        }.set("value");
        ThreadGroup group = new ThreadGroup("waiters");
        CountDownLatch waiting = new CountDownLatch(1);
        Thread waiter = new Thread(group, () -> attemptType(() -> {
            synchronized (group) {
                waiting.countDown();
                while (true) group.wait();
            }
        }));
        waiter.start();
        waiting.await();
        group.interrupt();
        waiter.join();
    }

    public static void main(String[] args) throws InterruptedException {
        LockSupport.parkUntil(Long.MIN_VALUE);
        ClassValue<Integer> lengths = new ClassValue<>() {
            protected Integer computeValue(Class<?> type) {
                show("computed");
                return type.getName().length();
            }
        };
        Runnable lambda = () -> {};
        show(lengths.get(String.class), lengths.get(String.class), lambda.getClass().isSynthetic());
        show(new Pair(new Noisy("a"), new Noisy("b")).equals(new Pair(new Noisy("c"), new Noisy("d"))));
        GregorianCalendar early = new GregorianCalendar(TimeZone.getTimeZone("UTC"), Locale.US);
        early.setTimeInMillis(-20_000_000_000_000L);
        show(early.get(Calendar.YEAR), early.get(Calendar.DAY_OF_YEAR));
        AtomicIntegerArray ints = new AtomicIntegerArray(2);
        AtomicLongArray longs = new AtomicLongArray(2);
        show(ints.addAndGet(1, -3), ints.compareAndSet(1, 3, 4), ints, longs.getAndAdd(0, -1L << 40), longs.compareAndSet(1, 0, 5), longs);
        attempt(() -> ints.get(2));
        attempt(() -> longs.compareAndSet(-1, 0, 1));
        Hook started = new Hook(), removed = new Hook();
        Runtime.getRuntime().addShutdownHook(started);
        Runtime.getRuntime().addShutdownHook(removed);
        show(Runtime.getRuntime().removeShutdownHook(removed), Runtime.getRuntime().removeShutdownHook(removed));
        started.start();
        started.join();
        interruptGroup();
        System.exit(7);
    }
}
