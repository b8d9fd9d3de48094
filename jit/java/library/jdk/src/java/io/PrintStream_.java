package java.io;

public class PrintStream_ extends FilterOutputStream {
    /** For a subclass that encodes text itself, so that a program which only prints needs no writers or encoders. */
    protected PrintStream_(OutputStream out, int marker) { super(out); }

    protected native void setError();
}
