package java.util;

import java.io.Serializable;
import java.util.function.LongBinaryOperator;

/** One bit for each constant. */
public final class EnumSet<E extends Enum<E>> extends AbstractSet<E> implements Cloneable, Serializable {
    private final Class<E> type;
    private final E[] constants;
    private final long[] words;

    private EnumSet(Class<E> type) {
        this.type = type;
        constants = type.sharedConstants();
        words = new long[Math.max(constants.length + 63 >> 6, 1)];
    }

    static boolean isAmong(Object value, Enum<?>[] constants) {
        return value instanceof Enum<?> it && it.ordinal() < constants.length && constants[it.ordinal()] == it;
    }

    static int ordinalAmong(Enum<?> value, Enum<?>[] constants, Class<?> type) {
        if (!isAmong(value, constants)) throw new ClassCastException(value.getClass() + " != " + type);
        return value.ordinal();
    }

    private EnumSet<E> with(E element) {
        add(element);
        return this;
    }

    private EnumSet<E> withRange(int from, int to) {
        for (int i = from; i < to; i = (i | 63) + 1) words[i >> 6] |= -1L << i & (to > (i | 63) ? -1 : (1L << to) - 1);
        return this;
    }

    public static <E extends Enum<E>> EnumSet<E> noneOf(Class<E> type) { return new EnumSet<>(type); }
    public static <E extends Enum<E>> EnumSet<E> allOf(Class<E> type) { return complementOf(noneOf(type)); }
    public static <E extends Enum<E>> EnumSet<E> of(E a) { return noneOf(a.getDeclaringClass()).with(a); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b) { return of(a).with(b); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c) { return of(a, b).with(c); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d) { return of(a, b, c).with(d); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d, E e) { return of(a, b, c, d).with(e); }
    public static <E extends Enum<E>> EnumSet<E> copyOf(EnumSet<E> source) { return source.clone(); }

    public static <E extends Enum<E>> EnumSet<E> of(E a, E... rest) {
        EnumSet<E> set = of(a);
        for (E element : rest) set.add(element);
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> copyOf(Collection<E> source) {
        if (source instanceof EnumSet<E> same) return same.clone();
        if (source.isEmpty()) throw new IllegalArgumentException("Collection is empty");
        EnumSet<E> set = of(source.iterator().next());
        set.addAll(source);
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> range(E first, E last) {
        if (first.compareTo(last) > 0) throw new IllegalArgumentException(first + " > " + last);
        return of(last).withRange(first.ordinal(), last.ordinal());
    }

    public static <E extends Enum<E>> EnumSet<E> complementOf(EnumSet<E> other) {
        EnumSet<E> set = noneOf(other.type).withRange(0, other.constants.length);
        set.removeAll(other);
        return set;
    }

    public EnumSet<E> clone() {
        EnumSet<E> twin = noneOf(type);
        twin.addAll(this);
        return twin;
    }

    public int size() {
        int count = 0;
        for (long word : words) count += Long.bitCount(word);
        return count;
    }

    private boolean has(int ordinal) { return (words[ordinal >> 6] >>> ordinal & 1) != 0; }
    boolean accepts(Object element) { return true; }

    public boolean contains(Object element) { return isAmong(element, constants) && has(((E) element).ordinal()); }
    public boolean add(E element) { return change(ordinalAmong(element, constants, type), true); }
    public boolean remove(Object element) { return contains(element) && change(((E) element).ordinal(), false); }
    public void clear() { Arrays.fill(words, 0); }

    private boolean change(int ordinal, boolean present) {
        boolean changes = has(ordinal) != present;
        if (changes) words[ordinal >> 6] ^= 1L << ordinal;
        return changes;
    }

    public boolean addAll(Collection<? extends E> others) {
        return isAlike(others) ? combine(others, (a, b) -> a | b) : super.addAll(others);
    }

    public boolean removeAll(Collection<?> others) {
        return isAlike(others) ? combine(others, (a, b) -> a & ~b) : super.removeAll(others);
    }

    public boolean retainAll(Collection<?> others) {
        return isAlike(others) ? combine(others, (a, b) -> a & b) : super.retainAll(others);
    }

    private boolean isAlike(Collection<?> others) { return others instanceof EnumSet<?> set && set.type == type; }

    private boolean combine(Collection<?> alike, LongBinaryOperator operator) {
        long[] theirs = ((EnumSet<?>) alike).words;
        boolean changed = false;
        for (int i = 0; i < words.length; i++) {
            long word = operator.applyAsLong(words[i], theirs[i]);
            changed |= word != words[i];
            words[i] = word;
        }
        return changed;
    }

    /** Reads each word as it comes to it, so it never fails on a change. */
    public Iterator<E> iterator() {
        return new Iterator<>() {
            private int index;
            private long unseen = words[0];
            private int current = -1;

            public boolean hasNext() {
                while (unseen == 0 && index + 1 < words.length) unseen = words[++index];
                return unseen != 0;
            }

            public E next() {
                if (!hasNext()) throw new NoSuchElementException();
                current = 64 * index + Long.numberOfTrailingZeros(unseen);
                unseen &= unseen - 1;
                return constants[current];
            }

            public void remove() {
                if (current < 0) throw new IllegalStateException();
                change(current, false);
                current = -1;
            }
        };
    }
}
