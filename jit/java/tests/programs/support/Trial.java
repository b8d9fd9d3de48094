package support;

import java.util.Random;

/**
 * What the programs of random operations share. Their arguments are optional: a seed, a factor for the number of
 * rounds, and any third one to print the messages of all exceptions, which vary between JDKs.
 */
public final class Trial {
    public static final Random RANDOM = new Random(1);
    private static boolean showsMessages;

    /** Reads the arguments, and returns the number of rounds. */
    public static int start(String[] args, int rounds) {
        if (args.length > 0) RANDOM.setSeed(Long.parseLong(args[0]));
        showsMessages = args.length > 2;
        return args.length > 1 ? rounds * Integer.parseInt(args[1]) : rounds;
    }

    public static int below(int bound) { return RANDOM.nextInt(bound); }
    public static boolean oneIn(int count) { return below(count) == 0; }

    @SafeVarargs
    public static <T> T any(T... choices) { return choices[below(choices.length)]; }

    /** An index, which is now and then just out of range. */
    public static int index(int size) { return oneIn(8) ? below(size + 4) - 2 : below(Math.max(size, 1)); }

    public static String describe(Throwable thrown) {
        boolean fromTheLanguage = thrown instanceof NullPointerException || thrown instanceof ClassCastException;
        boolean isStable = thrown.getClass() == IllegalArgumentException.class || thrown instanceof ArithmeticException;
        return "threw " + (isStable || showsMessages && !fromTheLanguage ? thrown : thrown.getClass().getName());
    }
}
