import static support.Show.show;

/** A reference to a field searches the class's own interfaces before its superclass. */
public class FieldLookup {
    interface Named { String LABEL = String.valueOf("interface".toCharArray()); }
    interface Wider extends Named {}

    static class Plain { private static String LABEL = "Plain"; }
    static class First extends Plain implements Named {}
    static class Base implements Named { private static String LABEL = "Base"; }
    static class Second extends Base implements Named {}
    static class Third extends Base implements Wider {}

    public static void main(String[] args) { show(First.LABEL, Second.LABEL, Third.LABEL, Base.LABEL); }
}
