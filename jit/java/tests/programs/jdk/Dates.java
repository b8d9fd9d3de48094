import static support.Show.*;

import java.text.*;
import java.time.*;
import java.time.format.*;
import java.util.*;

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
    }
}
