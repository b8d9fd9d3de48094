package java.util.concurrent;

import unbar.ClassTable;
import unbar.Native;

public class ConcurrentHashMap_ {
    static Class<?> comparableClassFor(Object key) {
        if (!(key instanceof Comparable)) return null;
        return (ClassTable.flags(Native.classId(key)) & ClassTable.COMPARES_ITS_OWN) != 0 ? key.getClass() : null;
    }
}
