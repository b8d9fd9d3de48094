package unbar;

public final class ProgramLoader extends ClassLoader_ {
    public static final ProgramLoader INSTANCE = new ProgramLoader();

    private ProgramLoader() { super(0); }
}
