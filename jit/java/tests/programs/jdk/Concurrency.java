import static support.Show.*;

import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class Concurrency {
    static final AtomicIntegerFieldUpdater<Concurrency> COUNT = AtomicIntegerFieldUpdater.newUpdater(Concurrency.class, "count");
    static final AtomicReferenceFieldUpdater<Concurrency, String> TEXT = AtomicReferenceFieldUpdater.newUpdater(Concurrency.class, String.class, "text");
    static final ThreadLocal<int[]> OWN = ThreadLocal.withInitial(() -> new int[1]);
    static final InheritableThreadLocal<String> PASSED = new InheritableThreadLocal<>();

    volatile int count;
    volatile String text;
    double share;
    static int locked;

    static class Fibonacci extends RecursiveTask<Integer> {
        final int n;

        Fibonacci(int n) { this.n = n; }

        protected Integer compute() {
            if (n < 2) return n;
            ForkJoinTask<Integer> other = new Fibonacci(n - 1).fork();
            return new Fibonacci(n - 2).compute() + other.join();
        }
    }

    static int forever(int n) { return forever(n + 1) + 1; }

    static void interrupt(Action blocking) throws Exception {
        Thread thread = new Thread(() -> {
            attemptType(blocking);
            show(Thread.interrupted());
        });
        thread.start();
        while (thread.getState() != Thread.State.WAITING && thread.getState() != Thread.State.TIMED_WAITING) Thread.sleep(1);
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws Throwable {
        Concurrency shared = new Concurrency();
        VarHandle share = MethodHandles.lookup().findVarHandle(Concurrency.class, "share", double.class);
        ConcurrentHashMap<Integer, LongAdder> sums = new ConcurrentHashMap<>();
        AtomicLongArray cells = new AtomicLongArray(3);
        Queue<Integer> queue = new ConcurrentLinkedQueue<>();
        ConcurrentSkipListMap<Integer, Integer> sorted = new ConcurrentSkipListMap<>();
        Lock lock = new ReentrantLock();
        CyclicBarrier barrier = new CyclicBarrier(4);
        ExecutorService pool = Executors.newFixedThreadPool(4);
        show(Thread.activeCount(), Thread.currentThread().getThreadGroup());
        PASSED.set("from main");
        Callable<String> task = () -> {
            barrier.await();
            for (int i = 0; i < 1000; i++) {
                sums.computeIfAbsent(i % 7, key -> new LongAdder()).add(i);
                COUNT.incrementAndGet(shared);
                share.getAndAdd(shared, 0.5);
                cells.addAndGet(i % 3, i);
                queue.add(i);
                sorted.merge(i % 50, 1, Integer::sum);
                OWN.get()[0]++;
                lock.lock();
                locked++;
                lock.unlock();
            }
            return OWN.get()[0] + " " + PASSED.get();
        };
        for (Future<String> result : pool.invokeAll(Collections.nCopies(4, task))) show(result.get());
        show(sums, shared.count, shared.share, cells, queue.size(), sorted.lastEntry(), locked, TEXT.compareAndSet(shared, null, "set"), shared.text);
        attempt(() -> cells.get(3));
        attempt(() -> pool.submit(() -> 1 / (locked - 4000)).get());
        attemptType(() -> pool.submit(() -> { Thread.sleep(60_000); return 1; }).get(5, TimeUnit.MILLISECONDS));
        show(pool.shutdownNow(), pool.awaitTermination(60, TimeUnit.SECONDS));

        show(new ForkJoinPool(3).invoke(new Fibonacci(16)));
        show(CompletableFuture.supplyAsync(() -> 6).thenCombineAsync(CompletableFuture.completedFuture(7), (a, b) -> a * b).get());
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        show(timer.schedule(() -> "later", 5, TimeUnit.MILLISECONDS).get());
        timer.shutdown();
        ExecutorService single = Executors.newSingleThreadExecutor();
        show(single.submit(() -> "alone").get(), CompletableFuture.completedFuture(0).thenApply(Concurrency::forever).exceptionally(e -> -1).get());
        single.shutdown();
        attemptType(() -> ForkJoinPool.commonPool().submit((Runnable) () -> { throw new IllegalStateException(); }).get());

        interrupt(() -> Thread.sleep(60_000));
        interrupt(() -> { synchronized (shared) { shared.wait(); } });
        interrupt(() -> new SynchronousQueue<>().take());
        interrupt(() -> new Semaphore(0).acquire());
        interrupt(() -> { while (!Thread.currentThread().isInterrupted()) LockSupport.park(); });

        Thread failing = new Thread(() -> ((Object) null).hashCode(), "failing");
        failing.setUncaughtExceptionHandler((thread, error) -> show(thread.getName(), error.getClass()));
        failing.start();
        failing.join();
        Thread daemon = new Thread(() -> { while (true) LockSupport.park(); });
        daemon.setDaemon(true);
        daemon.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook")));
        Thread main = Thread.currentThread();
        new Thread(() -> attemptType(main::join)).start();
    }
}
