package p;

public class Narrow extends Wide {
    String name() { return "narrow"; }
    public static String call(Narrow narrow) { return narrow.name(); }
}
