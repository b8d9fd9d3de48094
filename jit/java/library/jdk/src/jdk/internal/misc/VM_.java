package jdk.internal.misc;

import unbar.Native;

public class VM_ {
    public static int initLevel() { return 4; }

    public static long getNanoTimeAdjustment(long seconds) {
        return (Native.currentTimeMillis() - 1000 * seconds) * 1_000_000;
    }
}
