import static support.Show.*;

import java.text.*;
import java.time.*;
import java.time.chrono.*;
import java.time.format.*;
import java.util.*;
import java.util.function.*;

public class Dates {
    public static void main(String[] args) throws Exception {
        show(ZoneId.systemDefault());
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        show(new DecimalFormat("#,##0.00;(#)").format(-1234.567), NumberFormat.getPercentInstance(Locale.ENGLISH).format(0.256));
        show(NumberFormat.getInstance(Locale.ROOT).parse("1,234.5x"), NumberFormat.getCurrencyInstance(Locale.US).format(9.5));
        show(MessageFormat.format("{0} has {1,number,integer} {1,choice,1#file|1<files}", "disk", 12345));
        Date date = new SimpleDateFormat("yyyy-MM-dd HH:mm", Locale.US).parse("2021-03-04 15:06");
        show(date, new SimpleDateFormat("EEEE, d MMM yy h:mm a z", Locale.US).format(date), String.format("%tF %<tT %<tB", date.getTime()));
        Calendar calendar = Calendar.getInstance(Locale.US);
        calendar.setTime(date);
        calendar.add(Calendar.MONTH, 11);
        show(calendar.get(Calendar.WEEK_OF_YEAR), calendar.getFirstDayOfWeek(), calendar.getTime());
        ZonedDateTime time = date.toInstant().atZone(ZoneId.of("America/New_York")).plusWeeks(2);
        show(time, time.format(DateTimeFormatter.ofPattern("EEE MMMM d", Locale.ENGLISH)), Duration.between(date.toInstant(), time));
        show(LocalDate.parse("2020-02-29").plusYears(1), Instant.now().isAfter(time.toInstant()));
        instants();
        durations();
        chronologies();
        zoneNames();
        numberFormats();
    }

    static void instants() {
        show(Instant.MIN, Instant.MAX, Instant.EPOCH, Instant.ofEpochSecond(-1, 1), Instant.ofEpochMilli(-10), Instant.ofEpochSecond(60, 1000));
        for (int year : new int[] {-20_000, -10_000, -9999, -400, -1, 0, 1, 1900, 2000, 2024, 2100, 10_000, 20_000}) {
            Instant start = LocalDate.of(year, 1, 1).atStartOfDay().toInstant(ZoneOffset.UTC);
            show(start.minusNanos(1), start, start.plus(Duration.ofDays(59)), start.plus(Duration.ofDays(60)), LocalDate.of(year, 1, 1).isLeapYear());
        }
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) {
            long seconds = random.nextLong() % Instant.MAX.getEpochSecond() >> random.nextInt(40);
            Instant instant = Instant.ofEpochSecond(seconds, random.nextInt(1000) * (long) Math.pow(10, random.nextInt(10)));
            if (!instant.toString().equals(DateTimeFormatter.ISO_INSTANT.format(instant))) show("differs", instant);
        }
        show(IsoChronology.INSTANCE.isLeapYear(Long.MIN_VALUE), IsoChronology.INSTANCE.isLeapYear(-100));
    }

    static void durations() {
        show(Duration.ZERO, Duration.ofSeconds(0) == Duration.ZERO, Duration.ofMillis(-1500).multipliedBy(3), Duration.ofSeconds(-10).dividedBy(3));
        show(Duration.ofSeconds(Long.MIN_VALUE / 2).multipliedBy(2), Duration.ofSeconds(Long.MAX_VALUE, 999_999_999).dividedBy(-1));
        attempt(() -> Duration.ofSeconds(Long.MIN_VALUE).negated());
        attempt(() -> Duration.ofSeconds(Long.MIN_VALUE / 2, -1).multipliedBy(2));
    }

    static void chronologies() {
        DateTimeFormatter names = DateTimeFormatter.ofPattern("GGGG y MMMM d EEEE a", Locale.US);
        for (Chronology chronology : List.of(JapaneseChronology.INSTANCE, ThaiBuddhistChronology.INSTANCE, MinguoChronology.INSTANCE)) {
            DateTimeFormatter format = names.withChronology(chronology);
            for (String day : List.of("1900-01-07", "1989-01-07", "2021-12-06")) {
                String text = format.format(LocalDate.parse(day).atTime(13, 0));
                show(text, new TreeSet<>(List.of(format.parseUnresolved(text, new ParsePosition(0)).toString().split("[{}, ]+"))));
            }
        }
    }

    /** Many of these names are made up from a city or an offset. Older releases have a second source for some. */
    static void zoneNames() {
        List<String> ids = new ArrayList<>(List.of("Etc/GMT+12", "Etc/GMT-3", "America/Los_Angeles", "SystemV/AST4"));
        if (Integer.getInteger("java.specification.version") >= 25) {
            Collections.addAll(ids, "Asia/Kathmandu", "Asia/Amman", "America/Punta_Arenas", "Pacific/Marquesas", "America/Sao_Paulo");
            Collections.addAll(ids, "Australia/Lord_Howe", "Africa/Casablanca", "Antarctica/Troll", "Europe/Kirov", "America/Coyhaique");
        }
        for (String id : ids) {
            TimeZone zone = TimeZone.getTimeZone(id);
            for (int style : new int[] {TimeZone.SHORT, TimeZone.LONG}) {
                show(id, zone.getDisplayName(false, style, Locale.US), zone.getDisplayName(true, style, Locale.US));
            }
        }
    }

    static void numberFormats() {
        Function<String, Locale> ofTag = Locale::forLanguageTag;
        for (Locale locale : List.of(Locale.US, Locale.ENGLISH, Locale.ROOT, ofTag.apply("und-JP"), ofTag.apply("und-AQ"), ofTag.apply("und-419"))) {
            for (NumberFormat format : List.of(NumberFormat.getInstance(locale), NumberFormat.getIntegerInstance(locale), NumberFormat.getPercentInstance(locale))) {
                show(((DecimalFormat) format).toPattern(), format.format(-12345.6785), format.parse("1,234.5%", new ParsePosition(0)));
            }
            DecimalFormatSymbols symbols = new DecimalFormatSymbols(locale), other = new DecimalFormatSymbols(locale);
            Currency currency = symbols.getCurrency();
            show(new DecimalFormat("\u00a4 \u00a4\u00a4 0", symbols).format(1), currency.getDefaultFractionDigits(), currency.getNumericCode());
            other.setCurrency(Currency.getInstance("GBP"));
            show(currency == Currency.getInstance(currency.getCurrencyCode()), symbols.equals(new DecimalFormatSymbols(locale)), symbols.equals(other));
        }
        show(NumberFormat.getInstance().format(0.12345), NumberFormat.getIntegerInstance().format(2.5), NumberFormat.getPercentInstance().format(12));
        show(NumberFormat.getCurrencyInstance().format(-1), NumberFormat.getCompactNumberInstance().format(12_345));
        show(Currency.getInstance(Locale.GERMANY), Currency.getInstance("XAU").getNumericCode(), Currency.getAvailableCurrencies().size());
        attemptType(() -> NumberFormat.getInstance(null));
    }
}
