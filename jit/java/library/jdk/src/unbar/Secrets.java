package unbar;

import jdk.internal.access.JavaLangAccess;

/** The JVM makes this object as it boots. Here it is a constant, so that the initialisers which ask for it can run early. */
public final class Secrets {
    public static final JavaLangAccess LANG;
    private static JavaLangAccess given;

    static {
        System_.setJavaLangAccess();
        LANG = given;
    }

    private Secrets() {}

    public static void give(JavaLangAccess access) { given = access; }
}
