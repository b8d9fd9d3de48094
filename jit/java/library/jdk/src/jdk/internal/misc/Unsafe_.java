package jdk.internal.misc;

import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import unbar.Bytes;
import unbar.Fields;
import unbar.Memory;
import unbar.Native;

/** Every access is atomic where the IR has such a one, so the volatile forms are the plain ones. */
public final class Unsafe_ {
    public boolean getBoolean(Object o, long at) { return (byte) Memory.get(o, at, 1) != 0; }
    public boolean getBooleanVolatile(Object o, long at) { return getBoolean(o, at); }
    public void putBoolean(Object o, long at, boolean x) { Memory.put(o, at, 1, x ? 1 : 0); }
    public void putBooleanVolatile(Object o, long at, boolean x) { putBoolean(o, at, x); }
    public byte getByte(Object o, long at) { return (byte) Memory.get(o, at, 1); }
    public byte getByteVolatile(Object o, long at) { return getByte(o, at); }
    public void putByte(Object o, long at, byte x) { Memory.put(o, at, 1, x); }
    public void putByteVolatile(Object o, long at, byte x) { putByte(o, at, x); }
    public char getChar(Object o, long at) { return (char) Memory.get(o, at, 2); }
    public char getCharVolatile(Object o, long at) { return getChar(o, at); }
    public void putChar(Object o, long at, char x) { Memory.put(o, at, 2, x); }
    public void putCharVolatile(Object o, long at, char x) { putChar(o, at, x); }
    public short getShort(Object o, long at) { return (short) Memory.get(o, at, 2); }
    public short getShortVolatile(Object o, long at) { return getShort(o, at); }
    public void putShort(Object o, long at, short x) { Memory.put(o, at, 2, x); }
    public void putShortVolatile(Object o, long at, short x) { putShort(o, at, x); }
    public int getInt(Object o, long at) { return (int) Memory.get(o, at, 4); }
    public int getIntVolatile(Object o, long at) { return getInt(o, at); }
    public void putInt(Object o, long at, int x) { Memory.put(o, at, 4, x); }
    public void putIntVolatile(Object o, long at, int x) { putInt(o, at, x); }
    public long getLong(Object o, long at) { return Memory.get(o, at, 8); }
    public long getLongVolatile(Object o, long at) { return getLong(o, at); }
    public void putLong(Object o, long at, long x) { Memory.put(o, at, 8, x); }
    public void putLongVolatile(Object o, long at, long x) { putLong(o, at, x); }
    public float getFloat(Object o, long at) { return Native.floatOf((int) Memory.get(o, at, 4)); }
    public float getFloatVolatile(Object o, long at) { return getFloat(o, at); }
    public void putFloat(Object o, long at, float x) { Memory.put(o, at, 4, Native.floatBits(x)); }
    public void putFloatVolatile(Object o, long at, float x) { putFloat(o, at, x); }
    public double getDouble(Object o, long at) { return Native.doubleOf(Memory.get(o, at, 8)); }
    public double getDoubleVolatile(Object o, long at) { return getDouble(o, at); }
    public void putDouble(Object o, long at, double x) { Memory.put(o, at, 8, Native.doubleBits(x)); }
    public void putDoubleVolatile(Object o, long at, double x) { putDouble(o, at, x); }
    public Object getReference(Object o, long at) { return Memory.getReference(o, at); }
    public Object getReferenceVolatile(Object o, long at) { return getReference(o, at); }
    public void putReference(Object o, long at, Object x) { Memory.putReference(o, at, x); }
    public void putReferenceVolatile(Object o, long at, Object x) { putReference(o, at, x); }

    // Byte buffers call these for each element.
    public char getCharUnaligned(Object o, long at) { return (char) getShortUnaligned(o, at); }
    public void putCharUnaligned(Object o, long at, char x) { putShortUnaligned(o, at, (short) x); }

    public short getShortUnaligned(Object o, long at) {
        return o instanceof byte[] bytes ? (short) Bytes.get2(bytes, Memory.byteIndex(at)) : getShort(o, at);
    }

    public void putShortUnaligned(Object o, long at, short x) {
        if (o instanceof byte[] bytes) Bytes.put2(bytes, Memory.byteIndex(at), x);
        else putShort(o, at, x);
    }

    public int getIntUnaligned(Object o, long at) {
        return o instanceof byte[] bytes ? Bytes.get4(bytes, Memory.byteIndex(at)) : getInt(o, at);
    }

    public void putIntUnaligned(Object o, long at, int x) {
        if (o instanceof byte[] bytes) Bytes.put4(bytes, Memory.byteIndex(at), x);
        else putInt(o, at, x);
    }

    public long getLongUnaligned(Object o, long at) {
        return o instanceof byte[] bytes ? Bytes.get8(bytes, Memory.byteIndex(at)) : getLong(o, at);
    }

    public void putLongUnaligned(Object o, long at, long x) {
        if (o instanceof byte[] bytes) Bytes.put8(bytes, Memory.byteIndex(at), x);
        else putLong(o, at, x);
    }

    public boolean compareAndSetInt(Object o, long at, int old, int x) { return Memory.swap(o, at, 4, old, x); }
    public boolean compareAndSetLong(Object o, long at, long old, long x) { return Memory.swap(o, at, 8, old, x); }

    public boolean compareAndSetReference(Object o, long at, Object old, Object x) {
        return Memory.swapReference(o, at, old, x);
    }

    public int compareAndExchangeInt(Object o, long at, int expected, int x) {
        while (true) {
            int seen = getInt(o, at);
            if (seen != expected || compareAndSetInt(o, at, expected, x)) return seen;
        }
    }

    public long compareAndExchangeLong(Object o, long at, long expected, long x) {
        while (true) {
            long seen = getLong(o, at);
            if (seen != expected || compareAndSetLong(o, at, expected, x)) return seen;
        }
    }

    public Object compareAndExchangeReference(Object o, long at, Object expected, Object x) {
        while (true) {
            Object seen = getReference(o, at);
            if (seen != expected || compareAndSetReference(o, at, expected, x)) return seen;
        }
    }

    public long objectFieldOffset(Class<?> owner, String name) { return Fields.offsetOf(owner, name); }
    public long objectFieldOffset(Field field) { return field.offset(); }
    public long staticFieldOffset(Field field) { return field.offset(); }
    public Object staticFieldBase(Field field) { return field.getDeclaringClass(); }
    private int arrayBaseOffset0(Class<?> type) { return Memory.ARRAY_BASE; }

    private int arrayIndexScale0(Class<?> type) {
        if (type == byte[].class || type == boolean[].class) return 1;
        if (type == char[].class || type == short[].class) return 2;
        return type == int[].class || type == float[].class ? 4 : 8;
    }

    public void copyMemory(Object source, long from, Object target, long to, long count) {
        Memory.copy(source, from, target, to, count, 1);
    }

    public void copySwapMemory(Object source, long from, Object target, long to, long count, long unit) {
        Memory.copy(source, from, target, to, count, (int) unit);
    }

    public void setMemory(Object o, long at, long count, byte x) {
        for (long i = 0; i < count; i++) putByte(o, at + i, x);
    }

    public Object allocateUninitializedArray(Class<?> element, int length) {
        return element == byte.class ? new byte[length] : Array.newInstance(element, length);
    }

    public void park(boolean isDeadline, long time) {
        long now = isDeadline ? Native.currentTimeMillis() : 0;
        long nanoseconds = isDeadline ? Math.min(Math.max(time, now) - now, Long.MAX_VALUE >> 20) * 1_000_000 : time;
        if (nanoseconds > 0 || !isDeadline && time == 0) Thread_.park(nanoseconds);
    }

    public void unpark(Object thread) {
        if (thread != null) Thread_.unpark((Thread_) thread);
    }

    public void fullFence() { VarHandle.fullFence(); }
    public void loadFence() { VarHandle.fullFence(); }
    public void storeFence() { VarHandle.fullFence(); }
    public void storeStoreFence() { VarHandle.fullFence(); }
    public void ensureClassInitialized(Class<?> type) { Class_.initialize(type); }
    public void throwException(Throwable error) throws Throwable { throw error; }
    public int addressSize() { return 8; }
    public int pageSize() { return 4096; }
    public boolean isBigEndian() { return false; }
    public boolean unalignedAccess() { return true; }
}
