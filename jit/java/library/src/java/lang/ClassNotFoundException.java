package java.lang;

public class ClassNotFoundException extends ReflectiveOperationException {
    public ClassNotFoundException() { this(null); }
    public ClassNotFoundException(String message) { this(message, null); }
    public ClassNotFoundException(String message, Throwable cause) { super(message, cause); }
}
