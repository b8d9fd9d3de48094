/** The workload queue.ir, function for function. */
public final class MessageQueue {
    static final class Message {
        final long sequence;
        final int[] payload = new int[4];

        Message(long sequence) {
            this.sequence = sequence;
            int word = (int) sequence;
            for (int i = 0; i < 4; i++) {
                word = word * 69069 + 1;
                payload[i] = word;
            }
        }

        long digest() {
            long digest = sequence;
            for (int word : payload) {
                digest += word;
            }
            return digest;
        }
    }

    static final class Node {
        Object item;
        Node next;

        Node(Object item) {
            this.item = item;
        }
    }

    static final class Queue {
        Node head = new Node(null);
        Node tail = head;
        volatile long count;
        final long capacity;

        Queue(long capacity) {
            this.capacity = capacity;
        }

        long size() {
            return count;
        }

        /** The caller holds the lock. */
        void adjustSize(long change) {
            count = size() + change;
        }

        void put(Object item) {
            Node node = new Node(item);
            while (size() >= capacity) {}
            synchronized (this) {
                tail.next = node;
                tail = node;
                adjustSize(1);
            }
        }

        Object take() {
            while (size() == 0) {}
            synchronized (this) {
                Node first = head.next;
                head.next = null;
                head = first;
                Object item = first.item;
                first.item = null;
                adjustSize(-1);
                return item;
            }
        }
    }

    static final class Producer implements Runnable {
        final Queue queue;
        final long messages;

        Producer(Queue queue, long messages) {
            this.queue = queue;
            this.messages = messages;
        }

        @Override
        public void run() {
            for (long i = 0; i < messages; i++) {
                queue.put(new Message(i));
            }
        }
    }

    static final class Consumer implements Runnable {
        final Queue queue;
        final long messages;
        long checksum;

        Consumer(Queue queue, long messages) {
            this.queue = queue;
            this.messages = messages;
        }

        @Override
        public void run() {
            long sum = 0;
            for (long i = 0; i < messages; i++) {
                sum = sum * 31 + ((Message) queue.take()).digest();
            }
            checksum = sum;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        long size = Long.parseLong(args[0]);
        Queue queue = new Queue(4096);
        Thread sending = new Thread(new Producer(queue, size));
        Consumer consumer = new Consumer(queue, size);
        Thread receiving = new Thread(consumer);
        sending.start();
        receiving.start();
        sending.join();
        receiving.join();
        System.out.println("checksum " + consumer.checksum);
    }
}
