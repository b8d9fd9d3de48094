package java.util.logging;

public abstract class LogRecord_ {
    public native void setSourceClassName(String name);
    public native void setSourceMethodName(String name);

    private boolean needToInferCaller;

    /** The caller is the frame below the logger's. */
    private void inferCaller() {
        needToInferCaller = false;
        boolean isInLogger = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            boolean isLogger = frame.getClassName().equals("java.util.logging.Logger");
            if (isInLogger && !isLogger) {
                setSourceClassName(frame.getClassName());
                setSourceMethodName(frame.getMethodName());
                return;
            }
            isInLogger = isLogger;
        }
    }
}
