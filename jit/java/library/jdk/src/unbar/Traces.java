package unbar;

import java.io.PrintStream;
import java.util.Arrays;

/** Makes a Java stack trace of a backtrace of the IR, and prints one. */
public final class Traces {
    private final PrintStream out;
    /** Causes can form a cycle. */
    private Throwable[] printed = new Throwable[0];

    public Traces(PrintStream out) { this.out = out; }

    /** The frames at the bottom that `outer` has too are only counted. */
    public void print(Throwable thrown, String indent, String caption, StackTraceElement[] outer) {
        for (Throwable earlier : printed) {
            if (earlier != thrown) continue;
            out.println(indent + caption + "[CIRCULAR REFERENCE: " + thrown.toString() + "]");
            return;
        }
        printed = Arrays.copyOf(printed, printed.length + 1);
        printed[printed.length - 1] = thrown;
        out.println(indent + caption + thrown.toString());
        StackTraceElement[] frames = thrown.getStackTrace();
        int own = frames.length;
        for (int other = outer.length; own > 0 && other > 0; own--) {
            if (!frames[own - 1].toString().equals(outer[--other].toString())) break;
        }
        for (int i = 0; i < own; i++) out.println(indent + "\tat " + frames[i].toString());
        if (own < frames.length) out.println(indent + "\t... " + (frames.length - own) + " more");
        for (Throwable other : thrown.getSuppressed()) print(other, indent + "\t", "Suppressed: ", frames);
        if (thrown.getCause() != null) print(thrown.getCause(), indent, "Caused by: ", frames);
    }

    public static boolean isOfJdk(String name) {
        return name.startsWith("java.") || name.startsWith("javax.") || name.startsWith("jdk.") || name.startsWith("sun.");
    }

    /** The frames that make an instance of `made`, which may be null, are left out. */
    public static StackTraceElement[] elements(Object backtrace, Class<?> made) {
        StackTraceElement[] all = new StackTraceElement[(int) Native.frameCount(backtrace)];
        int count = 0;
        for (int frame = 0; frame < all.length; frame++) {
            byte[] function = Native.frameFunction(backtrace, frame);
            byte[] file = Native.frameFile(backtrace, frame);
            int end = 0;
            int dot = -1;
            for (; end < function.length && function[end] != '('; end++) if (function[end] == '.') dot = end;
            if (dot < 0 || file == null) continue;
            String owner = Utf8.decode(Arrays.copyOf(function, dot));
            String method = Utf8.decode(Arrays.copyOfRange(function, dot + 1, end));
            if (isOwn(owner, method) || count == 0 && isMaking(made, owner, method)) continue;
            String module = isOfJdk(owner) ? "java.base" : null;
            int line = (int) Native.frameLine(backtrace, frame);
            all[count++] = new StackTraceElement(null, module, null, owner, method, Utf8.decode(file), line > 0 ? line : -1);
        }
        return Arrays.copyOf(all, count);
    }

    /** Whether the frame is of the kernel's own classes, or of code that the importer wrote. */
    private static boolean isOwn(String owner, String method) {
        if (owner.startsWith("unbar.") || owner.indexOf("$$Lambda") >= 0) return true;
        if (owner.equals("java.lang.Thread")) return method.equals("live") || method.equals("runAndReport");
        return method.startsWith("<") && !method.equals("<init>") && !method.equals("<clinit>");
    }

    private static boolean isMaking(Class<?> made, String owner, String method) {
        while (made != null && !made.getName().equals(owner)) made = made.getSuperclass();
        return made != null && (method.equals("<init>") || method.equals("fillInStackTrace"));
    }
}
