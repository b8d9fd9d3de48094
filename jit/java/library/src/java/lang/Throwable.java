package java.lang;

import java.io.PrintStream;
import java.io.Serializable;
import java.util.Objects;
import unbar.Utf8;

public class Throwable implements Serializable {
    /** Where the program made this, in modified UTF-8. The importer stores it before the constructor runs. */
    byte[] origin;

    private final String message;
    private Throwable cause;
    private boolean causeIsSet;
    private boolean ignoresSuppressed;
    private Throwable[] suppressed;

    public Throwable() { this(null, true); }
    public Throwable(String message) { this(message, true); }
    public Throwable(Throwable cause) { this(cause == null ? null : cause.toString(), cause); }
    public Throwable(String message, Throwable cause) { this(message, cause, true, true); }

    private Throwable(String message, boolean trace) {
        if (trace) fillInStackTrace();
        else origin = null;
        this.message = message;
    }

    protected Throwable(String message, Throwable cause, boolean suppression, boolean trace) {
        this(message, trace);
        this.cause = cause;
        causeIsSet = true;
        ignoresSuppressed = !suppression;
    }

    /** The message that the constructor was given, whatever a subclass overrides. Not in the JDK. */
    public static String detailOf(Throwable thrown) { return thrown.message; }

    /** Tells an error of the trap that it stands for. Only the program's own `new` gives an origin. Not in the JDK. */
    public static void locate(Throwable error, Object trap) { error.origin = null; }

    public String getMessage() { return message; }
    public String getLocalizedMessage() { return getMessage(); }
    public Throwable getCause() { return cause; }
    public Throwable fillInStackTrace() { return this; }
    public final Throwable[] getSuppressed() { return suppressed == null ? new Throwable[0] : suppressed.clone(); }
    public void printStackTrace() { printStackTrace(System.err); }

    public Throwable initCause(Throwable cause) {
        if (causeIsSet) {
            throw new IllegalStateException("Can't overwrite cause with " + Objects.toString(cause, "a null"), this);
        }
        if (cause == this) throw new IllegalArgumentException("Self-causation not permitted", this);
        this.cause = cause;
        causeIsSet = true;
        return this;
    }

    public final synchronized void addSuppressed(Throwable other) {
        if (other == this) throw new IllegalArgumentException("Self-suppression not permitted", other);
        Objects.requireNonNull(other, "Cannot suppress a null exception.");
        if (ignoresSuppressed) return;
        int count = suppressed == null ? 0 : suppressed.length;
        Throwable[] longer = new Throwable[count + 1];
        for (int i = 0; i < count; i++) longer[i] = suppressed[i];
        longer[count] = other;
        suppressed = longer;
    }

    public String toString() {
        String detail = getLocalizedMessage();
        return detail == null ? getClass().getName() : getClass().getName() + ": " + detail;
    }

    public void printStackTrace(PrintStream out) { print(out, "", "", null); }

    /** The throwables that lead to the one being printed, since causes can form a cycle. */
    private static final class Path {
        Throwable last;
        Path before;
    }

    private void print(PrintStream out, String indent, String caption, Path before) {
        for (Path step = before; step != null; step = step.before) {
            if (step.last != this) continue;
            out.println(indent + caption + "[CIRCULAR REFERENCE: " + toString() + "]");
            return;
        }
        out.println(indent + caption + toString());
        if (origin != null) out.println(indent + "\tat " + Utf8.decodeModified(origin));
        Path path = new Path();
        path.last = this;
        path.before = before;
        if (suppressed != null) {
            for (Throwable other : suppressed) other.print(out, indent + "\t", "Suppressed: ", path);
        }
        Throwable reason = getCause();
        if (reason != null) reason.print(out, indent, "Caused by: ", path);
    }
}
