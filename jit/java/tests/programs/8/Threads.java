import static support.Show.*;

import java.util.concurrent.atomic.*;

public class Threads {
    static int guarded;
    static volatile boolean ready;
    static int[] published;
    long total;

    static synchronized void bump() { guarded++; }

    synchronized void add(int depth) {
        if (depth == 0) total++;
        else add(depth - 1);
    }

    synchronized void fail() { throw new IllegalStateException("this test ends a thread with an exception"); }

    static class Slow {
        static int runs;

        static {
            for (int i = 0; i < 100; i++) new Object().hashCode();
            runs++;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Threads shared = new Threads();
        AtomicInteger ints = new AtomicInteger();
        AtomicLong longs = new AtomicLong(1L << 40);
        AtomicReference<String> text = new AtomicReference<>("");
        AtomicBoolean first = new AtomicBoolean();
        StringBuffer buffer = new StringBuffer();
        Thread[] workers = new Thread[3];
        for (int i = 0; i < workers.length; i++) {
            workers[i] = new Thread(() -> {
                ints.addAndGet(Slow.runs + (first.compareAndSet(false, true) ? 1000 : 0));
                for (int round = 0; round < 100; round++) {
                    bump();
                    synchronized (Threads.class) { guarded++; }
                    shared.add(2);
                    ints.incrementAndGet();
                    longs.getAndAdd(2);
                    buffer.append("ab");
                }
                text.updateAndGet(old -> old + "x");
            });
            workers[i].start();
        }
        for (Thread worker : workers) worker.join();
        show(guarded, shared.total, ints, longs, text, first, buffer.length(), workers[2].getName(), workers[0].isAlive());
        show(ints.getAndSet(1), ints.compareAndSet(2, 3), ints.accumulateAndGet(9, Math::max), longs.decrementAndGet(), text.getAndSet(null));
        attemptType(workers[0]::start);

        Thread failing = new Thread(shared::fail, "failing");
        failing.join();
        failing.start();
        failing.join();
        shared.add(0);

        Thread reader = new Thread("reader") {
            public void run() {
                while (!ready) Thread.yield();
                show(published[0], currentThread() == this, currentThread().getName(), "outlives main");
            }
        };
        reader.start();
        reader.join(1);
        Thread.sleep(1);
        show(Thread.currentThread().getName(), reader.isAlive());
        published = new int[] {7};
        ready = true;
    }
}
