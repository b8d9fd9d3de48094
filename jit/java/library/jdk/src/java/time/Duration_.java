package java.time;

import java.math.BigDecimal;
import java.math.BigInteger;

/** The JDK's initialiser makes a `BigInteger`, which only multiplying and dividing need. */
public final class Duration_ {
    public static final Duration ZERO = (Duration) (Object) new Duration_(0, 0);

    private Duration_(long seconds, int nanos) { throw null; }

    private static Duration create(BigDecimal seconds) {
        BigInteger total = seconds.movePointRight(9).toBigIntegerExact(), billion = BigInteger.valueOf(1_000_000_000);
        BigInteger whole = total.divide(billion);
        if (whole.bitLength() >= Long.SIZE) throw new ArithmeticException("Exceeds capacity of Duration: " + total);
        return Duration.ofSeconds(whole.longValue(), total.remainder(billion).longValue());
    }
}
