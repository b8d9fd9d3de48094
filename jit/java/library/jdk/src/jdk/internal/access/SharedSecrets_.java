package jdk.internal.access;

import unbar.Secrets;

public class SharedSecrets_ {
    public static void setJavaLangAccess(JavaLangAccess access) { Secrets.give(access); }
    public static JavaLangAccess getJavaLangAccess() { return Secrets.LANG; }
    private static void ensureClassInitialized(Class<?> type) { Class_.initialize(type); }
}
