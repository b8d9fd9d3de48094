package java.util;

public final class Formatter_ {
    private static char getZero(Locale locale) { return '0'; }
    private static char getDecimalSeparator(Locale locale) { return '.'; }
}
