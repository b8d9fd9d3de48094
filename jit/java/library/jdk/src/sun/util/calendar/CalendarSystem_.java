package sun.util.calendar;

/** The JDK makes the Julian calendar by reflection, from a name that it puts together. */
public abstract class CalendarSystem_ {
    private static CalendarSystem julian, japanese;

    public static synchronized CalendarSystem forName(String name) {
        if (name.equals("julian")) return julian != null ? julian : (julian = new JulianCalendar());
        if (name.equals("japanese")) return japanese != null ? japanese : (japanese = LocalGregorianCalendar.getLocalGregorianCalendar(name));
        return name.equals("gregorian") ? CalendarSystem.getGregorianCalendar() : null;
    }
}
