package java.lang;

import unbar.Native;

public class Runtime {
    private static final Runtime INSTANCE = new Runtime();

    private Runtime() {}

    public static Runtime getRuntime() { return INSTANCE; }

    public long totalMemory() { return Native.heapSize(); }
    public long freeMemory() { return Native.heapSize() - Native.heapUsed(); }
    public long maxMemory() { return Native.heapLimit(); }
    public int availableProcessors() { return (int) Native.processors(); }
    public void gc() { Native.collect(); }
    public void exit(int status) { Native.exit(status); }
    public void halt(int status) { Native.exit(status); }
}
