package java.util;

import unbar.Host;
import unbar.Support;
import unbar.Utf8;

public abstract class TimeZone_ {
    /** Null stands for GMT. */
    private static String getSystemTimeZoneID(String home) {
        String name = Host.variable("TZ");
        if (name == null || name.isEmpty()) {
            long outcome = Host.onPath(Host.REAL_PATH, 0, "/etc/localtime");
            name = outcome < 0 ? "" : Utf8.decode(Host.answer(outcome));
            if (!name.contains("zoneinfo/")) return null;
        }
        int start = name.contains("zoneinfo/") ? name.indexOf("zoneinfo/") + "zoneinfo/".length() : name.startsWith(":") ? 1 : 0;
        return name.substring(name.startsWith("posix/", start) ? start + "posix/".length() : start);
    }

    private static String getSystemGMTOffsetID() { throw Support.unsupported("the time zone " + getSystemTimeZoneID(null)); }
}
