package java.lang;

import java.io.PrintStream;
import unbar.Native;
import unbar.Traces;

public class Throwable_ {
    private Object backtrace;
    private String detailMessage;
    private StackTraceElement[] stackTrace;
    /** Whether `stackTrace` is older than `backtrace`. */
    private boolean isStale;

    public static String detailOf(Throwable thrown) { return ((Throwable_) (Object) thrown).detailMessage; }
    public static void locate(Throwable error, Object trap) { ((Throwable_) (Object) error).backtrace = trap; }

    private Throwable fillInStackTrace(int unused) {
        backtrace = Native.backtrace();
        isStale = true;
        return (Throwable) (Object) this;
    }

    private synchronized StackTraceElement[] getOurStackTrace() {
        // The error for a full stack is made with no constructor, and so has only a backtrace.
        if (isStale || stackTrace == null && backtrace != null) stackTrace = Traces.elements(backtrace, getClass());
        isStale = false;
        return stackTrace == null ? new StackTraceElement[0] : stackTrace;
    }

    /** Every program reaches this, and the JDK's would give each a map and a set. */
    public void printStackTrace(PrintStream out) {
        synchronized (out) {
            new Traces(out).print((Throwable) (Object) this, "", "", new StackTraceElement[0]);
        }
    }

    public void setStackTrace(StackTraceElement[] trace) {
        StackTraceElement[] copy = trace.clone();
        for (int i = 0; i < copy.length; i++) if (copy[i] == null) throw new NullPointerException("stackTrace[" + i + "]");
        synchronized (this) {
            if (backtrace != null || stackTrace != null) stackTrace = copy;
            isStale = false;
        }
    }
}
