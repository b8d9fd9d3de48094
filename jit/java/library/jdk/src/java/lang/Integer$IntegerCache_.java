package java.lang;

/** The JDK's reads its size from a property, with all that parsing needs. */
final class Integer$IntegerCache_ {
    static final int high = 127;
    static final Integer[] cache = new Integer[256];

    static {
        for (int i = 0; i < cache.length; i++) cache[i] = new Integer(i - 128);
    }
}
