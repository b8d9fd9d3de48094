package sun.nio.fs;

/** It only declares this, which `javac` would not let another package call. */
public class Globs_ {
    public static native String toUnixRegexPattern(String glob);
}
