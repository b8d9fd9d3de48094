/** Each argument leads to something that ends the program. */
public class LeftOut {
    static int[] none;

    public static void main(String[] args) throws Exception {
        if (args[0].equals("reflection")) LeftOut.class.getMethods();
        else if (args[0].equals("null")) none[0]++;
        else if (args[0].charAt(0) == '%') System.out.printf(args[0], 1L);
        else Class.forName(args[0]);
    }
}
