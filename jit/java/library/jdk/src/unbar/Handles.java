package unbar;

import java.lang.invoke.MethodHandles$Lookup_;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.util.Objects;

/** The accesses of a `VarHandle`. Each takes an object and an index, and then references, or the bits of numbers. */
public final class Handles {
    private Handles() {}

    public static MethodHandles$Lookup_ lookup(Class<?> caller) { return new MethodHandles$Lookup_(caller, false); }

    private static long offset(VarHandle h, Object o, int i) {
        if (!h.isStatic) Objects.requireNonNull(o);
        if (h.stride == 0) return h.offset;
        int length = Array.getLength(o);
        if (h.stride != h.size) length -= h.size - 1;
        if (i < 0 || i >= length) throw Support.badIndex(i, length);
        return Memory.ARRAY_BASE + (long) i * h.stride;
    }

    // These take the letter of the primitive type that a call has. One type must widen to the other.

    public static void takes(VarHandle h, int letter) {
        if (letter != h.letter && !widens(letter, h.letter)) throw wrongType();
    }

    public static void gives(VarHandle h, int letter) {
        if (letter != h.letter && !h.holdsReferences && !widens(h.letter, letter)) throw wrongType();
    }

    private static boolean widens(int from, int to) { return rank(from) > 0 && to != 'C' && rank(from) < rank(to); }

    private static int rank(int letter) {
        return switch (letter) {
            case 'B' -> 1;
            case 'S', 'C' -> 2;
            case 'I' -> 3;
            case 'J' -> 4;
            case 'F' -> 5;
            case 'D' -> 6;
            default -> 0;
        };
    }

    private static RuntimeException wrongType() { throw Support.unsupported("an access through a VarHandle of another type"); }

    private static long writableOffset(VarHandle h, Object o, int i) {
        if (h.isFinal) throw new UnsupportedOperationException();
        return offset(h, o, i);
    }

    // Bits are kept as an `int` or a `long` of the handle's type would be widened.

    private static long fitted(VarHandle h, long bits) {
        if (h.size >= 4) return h.size == 8 ? bits : (int) bits;
        return h.size == 1 ? (byte) bits : h.type == char.class ? (char) bits : (short) bits;
    }

    private static long ordered(VarHandle h, long bits) { return h.isReversed ? Memory.reversed(bits, h.size) : bits; }
    private static boolean isFloating(VarHandle h) { return h.type == double.class || h.type == float.class; }
    public static long toBits(VarHandle h, long x) { return isFloating(h) ? toBits(h, (double) x) : x; }
    public static long toBits(VarHandle h, double x) { return h.size == 8 ? Native.doubleBits(x) : Native.floatBits((float) x); }
    public static long toLong(long bits, VarHandle h) { return bits; }

    public static double toDouble(long bits, VarHandle h) {
        return !isFloating(h) ? bits : h.size == 8 ? Native.doubleOf(bits) : Native.floatOf((int) bits);
    }

    public static Object toObject(long bits, VarHandle h) {
        if (h.type == int.class) return (int) bits;
        if (h.type == long.class) return bits;
        if (h.type == boolean.class) return bits != 0;
        if (h.type == double.class) return Native.doubleOf(bits);
        if (h.type == float.class) return Native.floatOf((int) bits);
        if (h.type == char.class) return (char) bits;
        return h.size == 1 ? (Object) (byte) bits : (Object) (short) bits;
    }

    private static long unboxed(VarHandle h, Object x) {
        int letter = letterOf(Objects.requireNonNull(x));
        if (letter != h.letter && !widens(letter, h.letter)) throw new ClassCastException();
        if (x instanceof Boolean truth) return truth ? 1 : 0;
        if (x instanceof Character c) return toBits(h, c.charValue());
        return isFloating(h) ? toBits(h, ((Number) x).doubleValue()) : ((Number) x).longValue();
    }

    private static int letterOf(Object box) {
        if (box instanceof Integer || box instanceof Long) return box instanceof Integer ? 'I' : 'J';
        if (box instanceof Float || box instanceof Double) return box instanceof Float ? 'F' : 'D';
        if (box instanceof Byte || box instanceof Short) return box instanceof Byte ? 'B' : 'S';
        return box instanceof Character ? 'C' : box instanceof Boolean ? 'Z' : 'L';
    }

    private static long sum(VarHandle h, long a, long b) {
        return isFloating(h) ? toBits(h, toDouble(a, h) + toDouble(b, h)) : a + b;
    }

    /** The atomic arrays have such handles, and need none of the general way's divisions. */
    private static boolean isElement(VarHandle h, int letter, int index, int length) {
        return h.letter == letter && h.stride == h.size && index >= 0 && index < length;
    }

    public static long getBits(VarHandle h, Object o, int i) {
        if (o instanceof int[] ints && isElement(h, 'I', i, ints.length)) return Native.atomicGet(ints, i);
        if (o instanceof long[] longs && isElement(h, 'J', i, longs.length)) return Native.atomicGet(longs, i);
        return fitted(h, ordered(h, Memory.get(o, offset(numeric(h), o, i), h.size)));
    }

    public static void setBits(VarHandle h, Object o, int i, long x) {
        Memory.put(o, writableOffset(numeric(h), o, i), h.size, ordered(h, x));
    }

    public static boolean swapBits(VarHandle h, Object o, int i, long expected, long x) {
        if (o instanceof int[] ints && isElement(h, 'I', i, ints.length)) return Native.compareAndSet(ints, i, (int) expected, (int) x);
        if (o instanceof long[] longs && isElement(h, 'J', i, longs.length)) return Native.compareAndSet(longs, i, expected, x);
        return Memory.swap(o, writableOffset(numeric(h), o, i), h.size, ordered(h, expected), ordered(h, x));
    }

    private static VarHandle numeric(VarHandle h) {
        if (h.holdsReferences) throw Support.unsupported("a number as the value of a VarHandle of references");
        return h;
    }

    public static long exchangeBits(VarHandle h, Object o, int i, long expected, long x) {
        while (true) {
            long seen = getBits(h, o, i);
            if (seen != expected || swapBits(h, o, i, expected, x)) return seen;
        }
    }

    public static long replaceBits(VarHandle h, Object o, int i, long x) {
        while (true) {
            long seen = getBits(h, o, i);
            if (swapBits(h, o, i, seen, fitted(h, x))) return seen;
        }
    }

    public static long orBits(VarHandle h, Object o, int i, long x) {
        while (true) {
            long seen = getBits(h, o, i);
            if (swapBits(h, o, i, seen, fitted(h, seen | x))) return seen;
        }
    }

    public static long andBits(VarHandle h, Object o, int i, long x) {
        while (true) {
            long seen = getBits(h, o, i);
            if (swapBits(h, o, i, seen, fitted(h, seen & x))) return seen;
        }
    }

    public static long xorBits(VarHandle h, Object o, int i, long x) {
        while (true) {
            long seen = getBits(h, o, i);
            if (swapBits(h, o, i, seen, fitted(h, seen ^ x))) return seen;
        }
    }

    public static long addBits(VarHandle h, Object o, int i, long x) {
        while (true) {
            long seen = getBits(h, o, i);
            if (swapBits(h, o, i, seen, fitted(h, sum(h, seen, x)))) return seen;
        }
    }

    public static Object addObject(VarHandle h, Object o, int i, Object x) {
        return toObject(addBits(h, o, i, unboxed(h, x)), h);
    }

    public static Object orObject(VarHandle h, Object o, int i, Object x) {
        return toObject(orBits(h, o, i, unboxed(h, x)), h);
    }

    public static Object andObject(VarHandle h, Object o, int i, Object x) {
        return toObject(andBits(h, o, i, unboxed(h, x)), h);
    }

    public static Object xorObject(VarHandle h, Object o, int i, Object x) {
        return toObject(xorBits(h, o, i, unboxed(h, x)), h);
    }

    public static Object getObject(VarHandle h, Object o, int i) {
        return h.holdsReferences ? Memory.getReference(o, offset(h, o, i)) : toObject(getBits(h, o, i), h);
    }

    public static void setObject(VarHandle h, Object o, int i, Object x) {
        if (h.holdsReferences) Memory.putReference(o, writableOffset(h, o, i), x);
        else setBits(h, o, i, unboxed(h, x));
    }

    public static boolean swapObject(VarHandle h, Object o, int i, Object expected, Object x) {
        if (h.holdsReferences) return Memory.swapReference(o, writableOffset(h, o, i), expected, x);
        return swapBits(h, o, i, unboxed(h, expected), unboxed(h, x));
    }

    public static Object exchangeObject(VarHandle h, Object o, int i, Object expected, Object x) {
        if (!h.holdsReferences) return toObject(exchangeBits(h, o, i, unboxed(h, expected), unboxed(h, x)), h);
        while (true) {
            Object seen = getObject(h, o, i);
            if (seen != expected || swapObject(h, o, i, expected, x)) return seen;
        }
    }

    public static Object replaceObject(VarHandle h, Object o, int i, Object x) {
        while (true) {
            Object seen = getObject(h, o, i);
            if (swapObject(h, o, i, seen, x)) return seen;
        }
    }
}
