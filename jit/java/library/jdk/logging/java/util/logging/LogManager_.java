package java.util.logging;

import java.util.List;
import java.util.Properties;
import unbar.Support;

/** The JDK makes handlers and formatters by reflection, as a file in its home says. This is what that file comes to. */
public class LogManager_ {
    native String getProperty(String name);

    private Properties props;

    private void readPrimordialConfiguration() {
        if (props.getProperty("handlers") == null) props.setProperty("handlers", "java.util.logging.ConsoleHandler");
    }

    private List<Handler> createLoggerHandlers(String logger, String property) {
        String names = getProperty(property);
        if (names == null || names.isBlank()) return List.of();
        if (!names.strip().equals("java.util.logging.ConsoleHandler")) throw Support.unsupported("configuring the handlers " + names);
        return List.of(new ConsoleHandler());
    }
}
