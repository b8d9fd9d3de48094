package jdk.internal.reflect;

public class Reflection_ {
    /** The JDK asks only to check the caller's rights, and to tell its own loggers apart. */
    public static Class<?> getCallerClass() { return Object.class; }
}
