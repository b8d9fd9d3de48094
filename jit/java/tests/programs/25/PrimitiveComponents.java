import static support.Show.*;

/** Cases that take apart the same record make `javac` switch on its primitive components. */
public class PrimitiveComponents {
    record Small(boolean z, byte b, short s, char c) {}
    record Large(int i, long l, float f, double d) {}

    static String describe(Object value) {
        return switch (value) {
            case Small(var z, var b, var s, var c) when z -> "true " + b;
            case Small(var z, var b, var s, var c) when b == s -> "same " + c;
            case Small(_, _, _, var c) -> "other " + c;
            case Large(var i, var l, var f, var d) when i == l -> "whole " + l;
            case Large(int i, long l, float f, double d) when f == d -> "real " + d;
            case Large(var i, var l, var f, var d) when d != d -> "no number";
            default -> "neither";
        };
    }

    public static void main(String[] args) {
        for (int n = 0; n < 3; n++) show(describe(new Small(n == 0, (byte) 1, (short) n, 'c')));
        for (double d : new double[] {0.5, Double.NaN, 2}) show(describe(new Large(1, 1L << 40, 0.5f, d)));
        show(describe(new Large(7, 7, 0, 1)), describe("text"));
    }
}
