package java.util.random;

/** The JDK has defaults for all but `nextLong()`. A call of one that a program's generator inherits is a trap. */
public interface RandomGenerator {
    boolean nextBoolean();
    void nextBytes(byte[] bytes);
    int nextInt();
    int nextInt(int bound);
    int nextInt(int origin, int bound);
    long nextLong();
    long nextLong(long bound);
    long nextLong(long origin, long bound);
    float nextFloat();
    double nextDouble();
    double nextDouble(double bound);
    double nextDouble(double origin, double bound);
    double nextGaussian();
}
