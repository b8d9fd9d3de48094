package jdk.internal.misc;

public class CDS_ {
    /** It orders `Set.of` and `Map.of`. The JDK varies it from run to run, and a fixed one makes output repeatable. */
    public static long getRandomSeedForDumping() { return 1; }
}
