import static support.Show.*;

import java.util.Arrays;
import java.util.Random;

public class Mathematics {
    /** The last place of an elementary function may differ between platforms, so only a float's worth is printed. */
    static void roughly(double... values) {
        for (double value : values) System.out.print(Float.floatToIntBits((float) value) + " ");
        System.out.println();
    }

    static void exactly(double... values) {
        for (double value : values) System.out.print(Double.doubleToLongBits(value) + " ");
        System.out.println();
    }

    public static void main(String[] args) {
        double[] samples = {0, -0.0, 1, -1, 0.5, -0.5, 0.49999999999999994, 2.5, -3.5, 1e-9, 27, 710, 1e15, 1e300, 1e-310, 1 / 0.0, -1 / 0.0, 0 / 0.0};
        for (double x : samples) {
            exactly(Math.floor(x), Math.ceil(x), Math.rint(x), Math.round(x), Math.round((float) x), Math.abs(x), Math.signum(x), Math.sqrt(x),
                    Math.ulp(x), Math.nextUp(x), Math.nextDown(x), Math.scalb(x, -1070), Math.scalb(x, 1500), Math.toRadians(x), Math.toDegrees(x));
            roughly(Math.sin(x), Math.cos(x), Math.tan(x), Math.asin(x), Math.acos(x), Math.atan(x), Math.exp(x), Math.log(x), Math.log10(x),
                    Math.log1p(x), Math.expm1(x), Math.sinh(x), Math.cosh(x), Math.tanh(x), Math.cbrt(x));
            for (double y : new double[] {0, -0.0, 2, -3, 0.5, 1 / 0.0, -1 / 0.0, 0 / 0.0}) {
                roughly(Math.min(x, y), Math.max(x, y), Math.pow(x, y), Math.atan2(x, y), Math.hypot(x, y));
            }
        }
        exactly(Math.log10(1000), Math.log10(1e22), Math.cbrt(-27), Math.hypot(3, 4), Math.pow(3, 20), 4 * Math.atan(1), Math.acos(-1));
        long[] longs = {0, 7, -2, Integer.MIN_VALUE, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE};
        for (long a : longs) {
            for (long b : longs) {
                attempt(() -> Math.floorDiv(a, b) + " " + Math.floorMod(a, b) + " " + Math.floorMod((int) a, (int) b));
                attempt(() -> Math.addExact(a, b));
                attempt(() -> Math.subtractExact(a, b));
                attempt(() -> Math.multiplyExact(a, b) + " " + Math.multiplyExact((int) a, (int) b));
            }
        }
        Random random = new Random(42);
        for (int i = 0; i < 20; i++) {
            show(random.nextInt(), random.nextInt(10), random.nextInt(64), random.nextInt((1 << 30) + 1), random.nextLong(), random.nextBoolean());
            exactly(random.nextDouble(), random.nextFloat(), (float) random.nextGaussian());
        }
        byte[] bytes = new byte[7];
        random.setSeed(-1);
        random.nextBytes(bytes);
        show(Arrays.toString(bytes), Math.random() < 1);
        attempt(() -> random.nextInt(0));
    }
}
