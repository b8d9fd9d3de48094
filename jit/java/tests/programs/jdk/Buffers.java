import static support.Show.*;

import java.nio.*;
import java.util.*;

/** Numbers in buffers of bytes, bulk copies, and the hashes of arrays, at every length and alignment that is handled apart. */
public class Buffers {
    static void elements(ByteBuffer buffer) {
        for (int at = 0; at < 3; at++) {
            buffer.putLong(at, 0x8123456789abcdefL).putInt(at + 8, -2 << at).putShort(at + 12, (short) -3).putChar(at + 14, '\ufedc');
            show(buffer.getLong(at + 1), buffer.getInt(at + 5), buffer.getShort(at + 11), (int) buffer.getChar(at + 14), buffer.getDouble(at));
        }
        attempt(() -> buffer.getLong(buffer.limit() - 7));
    }

    static void inBulk(ByteBuffer buffer) {
        int[] ints = {1, -2, 3 << 20, -4, 5, 6, 7, 8, 9};
        long[] longs = new long[4];
        char[] chars = new char[9];
        buffer.position(1).asIntBuffer().put(ints);
        buffer.asLongBuffer().get(longs);
        buffer.position(2).asCharBuffer().get(chars);
        show(Arrays.toString(longs), Arrays.hashCode(chars));
        IntBuffer same = IntBuffer.wrap(ints);
        same.put(1, same, 0, 7).put(0, same, 3, 5);
        DoubleBuffer doubles = DoubleBuffer.allocate(9).put(1, DoubleBuffer.wrap(new double[] {0.5, -0.0, 2, 3, 4, 5, 6, 7}), 0, 8);
        show(Arrays.toString(ints), Arrays.toString(doubles.array()));
    }

    public static void main(String[] args) {
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            elements(ByteBuffer.allocate(24).order(order));
            inBulk(ByteBuffer.allocateDirect(48).order(order));
        }
        for (int length = 0; length < 11; length++) {
            show("a\u00e9\u00ffdefghijk".substring(0, length).hashCode(), Arrays.hashCode(new Random(length).ints(length).toArray()));
        }
        show(Math.pow(-1.5, 2), Math.pow(Double.NaN, 2), Math.pow(-0.0, 2), Math.pow(1e200, 2));
    }
}
