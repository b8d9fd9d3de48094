import static support.Show.*;

import java.io.*;
import java.util.*;
import org.tukaani.xz.*;

public class WithXz {
    public static void main(String[] args) throws Exception {
        byte[] plain = new byte[20_000];
        Random random = new Random(3);
        for (int i = 0; i < plain.length; i++) plain[i] = i > 40 && random.nextInt(9) > 0 ? plain[i - 37] : (byte) random.nextInt(64);
        for (int check : new int[] {XZ.CHECK_CRC32, XZ.CHECK_CRC64}) {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (OutputStream out = new XZOutputStream(packed, new LZMA2Options(check == XZ.CHECK_CRC32 ? 0 : 1), check)) {
                out.write(plain);
            }
            byte[] bytes = packed.toByteArray();
            show(bytes.length, Arrays.hashCode(bytes), Arrays.equals(plain, new XZInputStream(new ByteArrayInputStream(bytes)).readAllBytes()));
            bytes[100] ^= 1;
            attempt(() -> new XZInputStream(new ByteArrayInputStream(bytes)).readAllBytes());
        }
    }
}
