package java.lang;

import unbar.Hooks;
import unbar.Native;

public class Runtime_ {
    public long totalMemory() { return Native.heapSize(); }
    public long freeMemory() { return Native.heapSize() - Native.heapUsed(); }
    public long maxMemory() { return Native.heapLimit(); }
    public int availableProcessors() { return (int) Native.processors(); }
    public void gc() { Native.collect(); }
    public void runFinalization() {}
    public void halt(int status) { Native.exit(status); }
    public void addShutdownHook(Thread hook) { Hooks.add(hook); }
    public boolean removeShutdownHook(Thread hook) { return Hooks.remove(hook); }

    public void exit(int status) {
        Hooks.runAll();
        Native.exit(status);
    }
}
