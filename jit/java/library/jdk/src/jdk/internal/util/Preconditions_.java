package jdk.internal.util;

import java.util.List;
import java.util.function.BiFunction;

/** The JDK gives a formatter the numbers in a list, for `String.format`. Here it gets the whole message. */
public class Preconditions_ {
    private static String outOfBoundsMessage(String message, List<? extends Number> unused) { return message; }

    private static RuntimeException outOfBounds(
            BiFunction<String, List<Number>, RuntimeException> formatter, String what, long length) {
        String message = what + " out of bounds for length " + length;
        RuntimeException made = formatter == null ? null : formatter.apply(message, null);
        return made != null ? made : new IndexOutOfBoundsException(message);
    }

    private static RuntimeException outOfBoundsCheckIndex(
            BiFunction<String, List<Number>, RuntimeException> formatter, int index, int length) {
        return outOfBounds(formatter, "Index " + index, length);
    }

    private static RuntimeException outOfBoundsCheckIndex(
            BiFunction<String, List<Number>, RuntimeException> formatter, long index, long length) {
        return outOfBounds(formatter, "Index " + index, length);
    }

    private static RuntimeException outOfBoundsCheckFromToIndex(
            BiFunction<String, List<Number>, RuntimeException> formatter, int from, int to, int length) {
        return outOfBounds(formatter, "Range [" + from + ", " + to + ")", length);
    }

    private static RuntimeException outOfBoundsCheckFromToIndex(
            BiFunction<String, List<Number>, RuntimeException> formatter, long from, long to, long length) {
        return outOfBounds(formatter, "Range [" + from + ", " + to + ")", length);
    }

    private static RuntimeException outOfBoundsCheckFromIndexSize(
            BiFunction<String, List<Number>, RuntimeException> formatter, int from, int size, int length) {
        return outOfBounds(formatter, "Range [" + from + ", " + from + " + " + size + ")", length);
    }

    private static RuntimeException outOfBoundsCheckFromIndexSize(
            BiFunction<String, List<Number>, RuntimeException> formatter, long from, long size, long length) {
        return outOfBounds(formatter, "Range [" + from + ", " + from + " + " + size + ")", length);
    }
}
