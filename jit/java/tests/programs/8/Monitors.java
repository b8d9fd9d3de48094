import static support.Show.*;

public class Monitors {
    static class Worker extends Thread {
        private boolean stopping;

        synchronized boolean isStopping() { return stopping; }

        public void run() {
            while (!isStopping()) Thread.yield();
        }

        /** Each form of `join` must let go of this thread's monitor. */
        synchronized void shutDown(int form) throws InterruptedException {
            stopping = true;
            if (form == 0) join();
            else if (form == 1) join(Long.MAX_VALUE);
            else if (form == 2) join(600_000, 1);
            else while (isAlive()) wait();
            show(form, isAlive(), Thread.holdsLock(this));
        }
    }

    static class Mailbox {
        private Integer letter;

        synchronized void put(int value) throws InterruptedException {
            while (letter != null) wait();
            letter = value;
            notifyAll();
        }

        synchronized int take() throws InterruptedException {
            while (letter == null) wait(1);
            int value = letter;
            letter = null;
            notifyAll();
            return value;
        }
    }

    interface Task { void run() throws InterruptedException; }

    static Thread start(Task task) {
        Thread thread = new Thread(() -> outcome(task));
        thread.start();
        return thread;
    }

    static String outcome(Task task) {
        try {
            task.run();
            return "fine";
        } catch (InterruptedException | RuntimeException e) {
            return e.getClass().getName();
        }
    }

    static boolean lasts(long nanoseconds, Task task) throws InterruptedException {
        long start = System.nanoTime();
        task.run();
        return System.nanoTime() - start >= nanoseconds;
    }

    static volatile int turn;
    static volatile boolean entered;

    public static void main(String[] args) throws InterruptedException {
        for (int form = 0; form < 4; form++) {
            Worker worker = new Worker();
            worker.start();
            worker.shutDown(form);
        }

        Mailbox mailbox = new Mailbox();
        for (int i = 0; i < 3; i++) start(() -> { for (int n = 1; n <= 20; n++) mailbox.put(n); });
        int sum = 0;
        for (int i = 0; i < 60; i++) sum += mailbox.take();
        show(sum);

        Thread last = null;
        for (int i = 0; i < 8; i++) {
            int me = i;
            last = start(() -> {
                for (int round = 0; round < 20; round++, turn++) while (turn % 8 != me) Thread.yield();
            });
        }
        last.join();
        show(turn);

        int[] array = {};
        Task task = () -> {};
        show(outcome(() -> array.wait()), outcome(() -> array.wait(1)), outcome(() -> task.notify()), outcome(mailbox::notifyAll));
        show(outcome(() -> array.wait(-1)), outcome(() -> array.wait(0, 1_000_000)), outcome(() -> Thread.sleep(0, -1)));
        show(outcome(() -> Thread.holdsLock(null)), outcome(() -> new Thread().join(-1)), outcome(() -> Thread.sleep(0)));

        Thread main = Thread.currentThread();
        Thread blocked;
        synchronized (array) {
            synchronized (array) {
                show(lasts(2_000_000, () -> array.wait(2)), outcome(() -> array.wait(0, 1)));
            }
            blocked = start(() -> { synchronized (array) { entered = true; } });
            show(lasts(3_000_000, () -> Thread.sleep(3)), lasts(2_000_000, () -> blocked.join(2)), entered, Thread.holdsLock(array));
        }
        blocked.join();
        show(entered, Thread.holdsLock(array), outcome(main::start));

        start(() -> {
            main.join();
            show("after main", main.isAlive());
        });
        Thread.sleep(5);
        show("main ends");
    }
}
