package jdk.internal.util;

import unbar.Host;
import unbar.Native;
import unbar.Utf8;

/** The properties that the JDK reads as it boots. */
public final class StaticProperty {
    private StaticProperty() {}

    public static String javaHome() { return Utf8.decode(Native.jdkHome()); }
    public static String userDir() { return Host.currentFolder(); }
    public static String userHome() { return System.getProperty("user.home"); }
    public static String javaIoTmpDir() { return "/tmp"; }
    public static String fileEncoding() { return "UTF-8"; }
    public static String nativeEncoding() { return "UTF-8"; }
    public static String jnuEncoding() { return "UTF-8"; }
    public static String javaLocaleUseOldISOCodes() { return ""; }
    public static String osName() { return "Linux"; }
    public static String javaPropertiesDate() { return System.getProperty("java.properties.date"); }
}
