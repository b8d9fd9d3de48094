/** Its argument chooses something that Unbar cannot do as the JVM does. */
public class Refused {
    static class Helper {
        static int answer() { return 42; }
    }

    static boolean exists() { return new java.io.File("name").exists(); }

    public static void main(String[] args) throws InterruptedException {
        System.out.println(Helper.answer());
        try {
            switch (args[0]) {
                case "class": exists(); break;
                case "method": args.getClass().getMethods(); break;
                case "regex": "a".split("(a|b)"); break;
                case "case": "\u0416".toLowerCase(); break;
                case "format": String.format("%a", 1.0); break;
                case "property": System.getProperty("user.home", "none"); break;
                case "charset": java.nio.charset.Charset.forName("UTF-16"); break;
                default:
            }
        } catch (RuntimeException | Error swallowed) {
            System.out.println("caught");
        }
    }
}
