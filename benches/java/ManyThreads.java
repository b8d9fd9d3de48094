/** The workload many-threads.ir, function for function. */
public final class ManyThreads {
    static final class Item {
        Item next;
        long price;
    }

    static final class Worker implements Runnable {
        long sessions;
        long total;

        @Override
        public void run() {
            work(this);
        }
    }

    static Item session(long seed) {
        Item items = null;
        for (long count = 8; count > 0; count--) {
            Item item = new Item();
            item.next = items;
            item.price = seed ^ count;
            items = item;
        }
        return items;
    }

    static long total(Item items) {
        long total = 0;
        for (; items != null; items = items.next) {
            total += items.price;
        }
        return total;
    }

    static void work(Worker worker) {
        long left = worker.sessions;
        Item[] ring = new Item[4096];
        long total = 0;
        do {
            Item ended = session(left);
            if ((left & 3) == 0) {
                int slot = (int) (left >>> 2 & 4095);
                Item oldest = ring[slot];
                ring[slot] = ended;
                ended = oldest;
            }
            total += total(ended);
        } while (--left > 0);
        worker.total = total;
    }

    public static void main(String[] args) throws InterruptedException {
        long each = Long.parseLong(args[0]) / 16;
        Worker[] workers = new Worker[16];
        Thread[] threads = new Thread[16];
        for (int i = 0; i < 16; i++) {
            workers[i] = new Worker();
            workers[i].sessions = each + i;
            threads[i] = new Thread(workers[i]);
            threads[i].start();
        }
        long total = 0;
        for (int i = 15; i >= 0; i--) {
            threads[i].join();
            total += workers[i].total;
        }
        System.out.println("total " + total);
    }
}
