public class Exit {
    public static void main(String[] args) {
        Runtime runtime = Runtime.getRuntime();
        System.out.println(runtime.freeMemory() <= runtime.totalMemory() && runtime.totalMemory() <= runtime.maxMemory());
        System.out.println(runtime.availableProcessors() > 0);
        long start = System.nanoTime();
        System.out.println(System.nanoTime() >= start && System.currentTimeMillis() > 1_600_000_000_000L);
        new Thread(() -> {
            while (true) Thread.yield();
        }).start();
        try {
            System.out.print("no newline");
            System.exit(42);
        } finally {
            System.out.println("never printed");
        }
    }
}
