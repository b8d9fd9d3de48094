package java.nio.charset;

/** The JDK keeps its results in a concurrent map, which every reader of text would then bring in. */
public final class CoderResult_ {
    private static final int CR_MALFORMED = 2;
    private static final int CR_UNMAPPABLE = 3;

    private CoderResult_(int type, int length) { throw null; }

    public static CoderResult_ malformedForLength(int length) { return failure(CR_MALFORMED, length); }
    public static CoderResult_ unmappableForLength(int length) { return failure(CR_UNMAPPABLE, length); }

    private static CoderResult_ failure(int type, int length) {
        if (length < 1) throw new IllegalArgumentException("Non-positive length");
        return new CoderResult_(type, length);
    }
}
