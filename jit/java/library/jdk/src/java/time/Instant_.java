package java.time;

/** Nearly all of `java.time` makes an `Instant`, so its `toString` must do without a formatter and a `LocalDate`. */
public final class Instant_ {
    private long seconds;
    private int nanos;

    public String toString() {
        // Years that start in March end in their leap day. Such a cycle of 400 years began 719,468 days before 1970.
        long days = Math.floorDiv(seconds, 86_400L) + 719_468, time = Math.floorMod(seconds, 86_400L);
        long year = Math.floorDiv(days, 146_097L) * 400, day = Math.floorMod(days, 146_097L);
        long centuries = Math.min(day / 36_524, 3);
        day -= centuries * 36_524;
        year += centuries * 100 + day / 1461 * 4;
        day %= 1461;
        long years = Math.min(day / 365, 3);
        day -= years * 365;
        // From March on, each five months have 153 days.
        long months = (5 * day + 2) / 153;
        day -= (153 * months + 2) / 5;
        year += years + months / 10;

        StringBuilder text = new StringBuilder(year < 0 ? "-" : year > 9999 ? "+" : "");
        pad(text, Math.abs(year), 4).append('-');
        pad(text, (months + 2) % 12 + 1, 2).append('-');
        pad(text, day + 1, 2).append('T');
        pad(text, time / 3600, 2).append(':');
        pad(text, time / 60 % 60, 2).append(':');
        pad(text, time % 60, 2);
        int fraction = nanos, width = 9;
        for (; width > 0 && fraction % 1000 == 0; width -= 3) fraction /= 1000;
        if (width > 0) pad(text.append('.'), fraction, width);
        return text.append('Z').toString();
    }

    private static StringBuilder pad(StringBuilder text, long number, int width) {
        String digits = Long.toString(number);
        for (int length = digits.length(); length < width; length++) text.append('0');
        return text.append(digits);
    }
}
