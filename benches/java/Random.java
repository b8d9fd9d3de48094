/** A linear congruential generator, so that every run does the same work. */
final class Random {
    private long state;

    Random(long seed) {
        state = seed;
    }

    long below(long bound) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (state >>> 33) % bound;
    }
}
