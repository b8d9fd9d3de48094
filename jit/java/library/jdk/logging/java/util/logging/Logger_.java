package java.util.logging;

/** No logger is the system's own, so none needs to know who asked for it. */
public class Logger_ {
    private static Logger demandLogger(String name, String bundle, Class<?> caller) {
        return LogManager.getLogManager().demandLogger(name, bundle, caller);
    }

    public static Logger getAnonymousLogger(String bundle) {
        Logger logger = new Logger(null, bundle);
        logger.setParent(Logger.getLogger(""));
        return logger;
    }
}
