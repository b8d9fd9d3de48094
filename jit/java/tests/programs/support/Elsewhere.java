package support;

/** A class in another package, whose package-private method cannot be overridden from outside. */
public class Elsewhere {
    String hidden() { return "support's"; }
    protected String shared() { return "support's"; }
    public String both() { return hidden() + " " + shared(); }
}
