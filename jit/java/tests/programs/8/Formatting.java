import static support.Show.*;

import java.io.*;

public class Formatting {
    public static void main(String[] args) throws IOException {
        for (double x : new double[] {0, -0.0, 1, 0.5, 0.05, 0.125, -1.005, 9.9999996, 1234567.891, 1e-5, 1e15, 0.1f, 1 / 0.0, -1 / 0.0, 0 / 0.0}) {
            System.out.printf("%s|%<f|%<.0f|%<.2f|%<10.1f|%<-9.1f|%<+09.2f|%<,.3f|%<(.1f|%<e|%<.0E|%<g|%<.3g%n", x);
        }
        for (Object n : new Object[] {0, -42, 1234567, Long.MIN_VALUE, (byte) -1, (short) -2, null}) {
            System.out.printf("%d|%<6d|%<-6d|%<06d|%<+d|%< d|%<,d|%<(d|%<x|%<#X|%<08x|%<#o%n", n);
        }
        show(String.format("%s|%8s|%-8S|%.2s|%c%c|%b|%b|%B|%%|%2$s", "a", "right", "left", "clip", 'x', 0x20ac, null, "", false));
        attempt(() -> String.format("%d", 1.5));
        attempt(() -> String.format("%f", 1));
        attempt(() -> String.format("%s %5s", 1));
        attempt(() -> String.format("%y", 1));

        System.out.print(1.5f);
        System.out.print('c');
        System.out.print(new char[] {'a', 'b'});
        System.out.println((Object) null);
        System.out.write(new byte[] {'x', 'y', '\n'}, 1, 2);
        PrintWriter writer = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        writer.printf("%d ", 1).println("held until the flush");
        System.out.println("first");
        writer.flush();
        new PrintWriter(System.out, true).println(2L);
        new PrintWriter(System.out).println("never flushed");
        try (OutputStream out = new BufferedOutputStream(System.out, 4)) {
            out.write('a');
            out.write("bcdefg".getBytes());
            out.write('\n');
        }
        System.out.println("after the close");
    }
}
