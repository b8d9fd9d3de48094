import static support.Show.*;

import java.util.Random;

/** JDKs before 19 print some numbers with more digits than they need. */
public class FloatText {
    static void both(double x) {
        String text = Double.toString(x);
        System.out.println(text + " " + (float) x + " " + Double.parseDouble(text) + " " + Float.parseFloat(text));
    }

    public static void main(String[] args) {
        double[] corners = {0, -0.0, 1, 0.1, 0.1 + 0.2, 100, 1e7, 9999999.5, 1e-3, 0.00099, 2e-3, 1e23, 2e23, 1L << 53, Double.MIN_VALUE,
            2 * Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, Float.MIN_VALUE, Float.MAX_VALUE, 1 / 0.0, 0 / 0.0};
        for (double x : corners) both(x);
        for (int twos = -1074; twos < 1024; twos += 41) both(Math.scalb(1.0, twos));
        Random random = new Random(8);
        for (int i = 0; i < 60; i++) {
            both(Double.longBitsToDouble(random.nextLong()));
            both(Float.intBitsToFloat(random.nextInt()));
            both(random.nextInt(100_000) / 1000.0);
        }
        String[] texts = {" 1.5f ", ".5", "5.", "+1E+2d", "1e400", "1e-400", "2.4703282292062327e-324", "2.4703282292062328e-324",
            "9007199254740993", "9007199254740993.0000001", "1.7976931348623159e308", "-Infinity", "", ".", "1e", "1.2.3", "one"};
        for (String text : texts) attempt(() -> Double.parseDouble(text) + " " + Float.valueOf(text));
    }
}
