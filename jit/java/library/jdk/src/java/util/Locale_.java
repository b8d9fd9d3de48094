package java.util;

public final class Locale_ {
    private static Locale initDefault() { return Locale.US; }
    private static Locale initDefault(Locale.Category category) { return Locale.getDefault(); }
}
