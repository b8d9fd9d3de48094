package java.time.chrono;

public final class IsoChronology_ {
    /** The JDK asks `Year`, whose initialiser makes a formatter. */
    public boolean isLeapYear(long year) { return year % (year % 100 == 0 ? 400 : 4) == 0; }
}
