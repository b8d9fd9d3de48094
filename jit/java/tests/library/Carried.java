import java.util.*;

public class Carried {
    public static class Listed extends ListResourceBundle {
        protected Object[][] getContents() { return new Object[0][]; }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(switch (args[0]) {
            case "bundle" -> ResourceBundle.getBundle("texts", Locale.FRENCH).getString("hi");
            case "listed" -> ResourceBundle.getBundle("Carried$Listed").getLocale();
            case "several" -> Carried.class.getClassLoader().getResources("twice.txt").hasMoreElements();
            case "once" -> Carried.class.getClassLoader().getResources("Carried$Listed.class").hasMoreElements();
            default -> Carried.class.getResourceAsStream(args[0] + ".txt");
        });
    }
}
