package unbar;

import java.util.HashMap;
import java.util.Objects;

/** What imported code calls for the work that the JVM does itself. It must have no static initialiser. */
public final class Support {
    private static String[] literals;
    private static HashMap<String, String> interned;
    /** It is made when it is first asked for, or when any other thread is. */
    public static Thread mainThread;

    private Support() {}

    /** Runs before any initialiser, so it must reach no literal itself. */
    public static String[] literals(byte[] texts, int count) { return literals = strings(texts, count); }

    /**
     * Each text is in Latin-1 or else in UTF-16, and follows an `int`: twice its bytes, and one more for UTF-16.
     * The lowest byte comes first.
     */
    public static String[] strings(byte[] texts, int count) {
        String[] strings = new String[count];
        for (int i = 0, at = 0; i < count; i++) {
            int head = texts[at] & 0xff | (texts[at + 1] & 0xff) << 8 | (texts[at + 2] & 0xff) << 16 | texts[at + 3] << 24;
            byte[] bytes = new byte[head >> 1];
            Native.arraycopy(texts, at + 4, bytes, 0, bytes.length);
            strings[i] = String.ofLiteral(bytes, head & 1);
            at += 4 + bytes.length;
        }
        return strings;
    }

    public static String[] arguments() {
        String[] words = new String[(int) Native.argumentCount()];
        for (int word = 0; word < words.length; word++) {
            int length = 0;
            while (Native.argument(word, length) >= 0) length++;
            byte[] bytes = new byte[length];
            for (int i = 0; i < length; i++) bytes[i] = (byte) Native.argument(word, i);
            words[word] = Utf8.decode(bytes);
        }
        return words;
    }

    public static synchronized String intern(String text) {
        if (interned == null) {
            interned = new HashMap<>();
            for (String literal : literals) interned.putIfAbsent(literal, literal);
        }
        String known = interned.putIfAbsent(text, text);
        return known == null ? text : known;
    }

    public static Class<?> classById(int id) { return Class.byId(id); }
    public static void runThread(Thread thread) { Thread.live(thread); }
    public static void run(Runnable task) { task.run(); }

    // As `instanceof`, these tests keep `Thread` out of a program that never uses it.
    public static void endMainThread(int status) {
        if (mainThread instanceof Thread) Thread.endMain(status);
    }

    public static void uncaught(Throwable error) {
        if (mainThread instanceof Thread) Thread.failMain(error);
        else report("main", error);
    }

    public static void report(String thread, Throwable error) {
        System.err.print("Exception in thread \"" + thread + "\" ");
        error.printStackTrace(System.err);
    }

    /** Ends the program where the library cannot do as the JDK does. An exception could be caught and go unseen. */
    public static Error unsupported(String what) {
        return end("error: Unbar's class library does not support " + what);
    }

    /** The error that the JVM would have thrown. Any other trap ends the program. */
    public static Throwable ofTrap(Object trap) {
        String kind = Utf8.decode(Native.trapText(trap));
        Throwable error = kind.equals("null reference") ? new NullPointerException()
                : kind.equals("index out of bounds") ? new ArrayIndexOutOfBoundsException()
                : kind.equals("negative array length") ? new NegativeArraySizeException()
                : kind.equals("division by zero") ? divisionByZero()
                : kind.equals("bad cast") ? new ClassCastException()
                : kind.equals("bad array store") ? new ArrayStoreException()
                : kind.equals("stack overflow") ? new StackOverflowError()
                : kind.equals("out of memory") ? new OutOfMemoryError("Java heap space")
                : null;
        if (error == null) throw end("trap: " + kind, trap);
        Throwable.locate(error, trap);
        return error;
    }

    private static Error end(String message, Object backtrace) {
        StringBuilder text = new StringBuilder(message);
        for (int frame = 0; frame < Native.frameCount(backtrace); frame++) {
            text.append("\n  at ").append(Utf8.decode(Native.frameFunction(backtrace, frame)));
            byte[] file = Native.frameFile(backtrace, frame);
            if (file != null) text.append(", " + Utf8.decode(file) + ":" + (int) Native.frameLine(backtrace, frame));
        }
        return end(text.toString());
    }

    private static Error end(String message) {
        Native.writeError(Utf8.encode(message + "\n"));
        Native.exit(3);
        return null;
    }

    public static Object[] newArrayLike(Object[] model, int length) {
        if (length < 0) throw negativeSize(length);
        return Native.newArrayLike(Objects.requireNonNull(model), length);
    }

    public static String outOfBounds(int index, int length) {
        return "Index " + index + " out of bounds for length " + length;
    }

    public static RuntimeException nullPointer() { return new NullPointerException(); }
    public static RuntimeException divisionByZero() { return new ArithmeticException("/ by zero"); }

    public static RuntimeException negativeSize(int size) {
        return new NegativeArraySizeException(String.valueOf(size));
    }

    public static RuntimeException badStore(Object value) {
        return new ArrayStoreException(value.getClass().getName());
    }

    public static RuntimeException badIndex(int index, long length) {
        return new ArrayIndexOutOfBoundsException(outOfBounds(index, (int) length));
    }

    public static RuntimeException badCast(Object object, int target) {
        return new ClassCastException(
                "class " + object.getClass().getName() + " cannot be cast to class " + classById(target).getName());
    }

    public static Error notImplemented(Object object, int target) {
        return new IncompatibleClassChangeError("Class " + object.getClass().getName()
                + " does not implement the requested interface " + classById(target).getName());
    }

    public static Error initializerFailed(Throwable cause) {
        return cause instanceof Error error ? error : new ExceptionInInitializerError(cause);
    }

    /** Describes a failed initialiser, for the later uses of its class. It runs none of the program's code. */
    public static Throwable recordFailure(Throwable thrown) {
        String detail = Throwable.detailOf(thrown);
        return new ExceptionInInitializerError("Exception " + thrown.getClass().getName()
                + (detail == null ? "" : ": " + detail) + " [in thread \"" + Thread.currentThread().getName() + "\"]");
    }

    public static Error erroneousClass(int id, Throwable failure) {
        return causedBy(new NoClassDefFoundError("Could not initialize class " + classById(id).getName()), failure);
    }

    /** The kinds are those of the importer's LinkageError. */
    public static Error linkageError(int kind, byte[] modifiedUtf8) {
        String message = Utf8.decodeModified(modifiedUtf8);
        return switch (kind) {
            case 0 -> causedBy(new NoClassDefFoundError(message), classNotFound(message));
            case 1 -> new NoSuchFieldError(message);
            case 2 -> new NoSuchMethodError(message);
            case 3 -> new IncompatibleClassChangeError(message);
            case 4 -> new IllegalAccessError(message);
            case 5 -> new InstantiationError(message);
            case 6 -> new AbstractMethodError(message);
            default -> new UnsatisfiedLinkError(message);
        };
    }

    /** `name` is that of a class, or the descriptor of an array of it. */
    private static Throwable classNotFound(String name) {
        if (name.charAt(0) == '[') name = name.substring(name.indexOf('L') + 1, name.length() - 1);
        return new ClassNotFoundException(name.replace('/', '.'));
    }

    private static Error causedBy(Error error, Throwable cause) {
        error.initCause(cause);
        return error;
    }

    public static boolean matchesInt(Object selector, int label) {
        return selector instanceof Number number && number.intValue() == label
                || selector instanceof Character character && character.charValue() == label;
    }
}
