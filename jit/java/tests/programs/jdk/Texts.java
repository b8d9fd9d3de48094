import static support.Show.*;

import java.io.*;
import java.math.*;
import java.nio.*;
import java.nio.charset.*;
import java.util.*;
import java.util.regex.*;
import java.util.zip.*;

public class Texts {
    public static void main(String[] args) throws Exception {
        Matcher m = Pattern.compile("(?i)(?<user>\\w+)@(\\p{Alpha}+)\\.(com|org)\\b").matcher("Ann@Site.ORG, bo_2@x.com");
        while (m.find()) show(m.group("user"), m.start(2), m.group(3));
        show("a1b22c333".replaceAll("(\\d)\\1*", "<$1>"), Arrays.asList("a, b ,c".split("\\s*,\\s*")), "αβγ".matches("\\p{IsGreek}+"));
        attempt(() -> Pattern.compile("(a"));
        show("ΟΔΟΣ ΣΑΣ".toLowerCase(), "straße".toUpperCase(), "\u2003x ".strip(), Character.getType('€'), Character.isLetter(0x10400));

        show(new BigDecimal("1").divide(new BigDecimal("7"), 30, RoundingMode.HALF_EVEN), new BigDecimal(2).sqrt(MathContext.DECIMAL64));
        show(BigInteger.TWO.pow(521).subtract(BigInteger.ONE).isProbablePrime(20), BigInteger.TEN.pow(4000).mod(BigInteger.valueOf(9973)));
        show(String.format("%,d|%010.3f|%-6s|%x|%e|%,.2f|%(d|%a", 1234567, Math.PI, "é", 255, 12345.678, new BigDecimal("-1234.565"), -5, 1.5));
        show(String.format(Locale.ROOT, "%,015d|%S", -1234567L, "ab"), Double.parseDouble("0x1.8p1"), Long.toUnsignedString(-1));
        attempt(() -> Character.toChars(-1));
        attempt(() -> "abc".substring(2, 1));
        attempt(() -> List.of(1).subList(0, 2));

        for (String name : List.of("utf8", "ISO-8859-1", "ascii", "UTF-16", "UTF-16LE")) {
            byte[] bytes = "aé€😀".getBytes(name);
            show(Charset.forName(name), HexFormat.of().formatHex(bytes), new String(bytes, name));
        }
        show(new String(new byte[] {'a', (byte) 0xc3, 'b'}, StandardCharsets.UTF_8));
        attempt(() -> StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(new byte[] {(byte) 0xff})));
        attempt(() -> Charset.forName("no-such"));

        Scanner in = new Scanner("12 3.5 word 1,000\nrest of it\n");
        show(in.nextInt(), in.nextDouble(), in.next(), in.nextLong(), in.nextLine(), in.nextLine(), in.hasNext());
        show(new Scanner(System.in).hasNextLine(), System.in.read());
        for (Locale locale : List.of(Locale.US, Locale.ENGLISH, Locale.ROOT)) {
            Scanner numbers = new Scanner("-1,234 +5 1,23 -1,234.5e1 .5 NaN -∞ Infinity 7- (7) 1.234,5").useLocale(locale);
            while (numbers.hasNext()) show(numbers.hasNextInt() ? "int " + numbers.nextInt() : numbers.hasNextDouble() ? numbers.nextDouble() : "text " + numbers.next());
            show(numbers.locale(), numbers.reset().locale(), numbers);
        }
        attemptType(() -> in.useLocale(null));

        ByteBuffer buffer = ByteBuffer.allocate(32).putInt(1).putDouble(2.5).order(ByteOrder.LITTLE_ENDIAN).putShort((short) -3).putLong(9);
        int[] words = new int[4];
        buffer.flip().asIntBuffer().get(words);
        show(Arrays.toString(buffer.array()), Arrays.toString(words), buffer.getLong(3));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream data = new DataOutputStream(bytes);
        data.writeLong(-2);
        data.writeFloat(1.5f);
        data.writeUTF("é");
        DataInputStream back = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        show(back.readLong(), back.readFloat(), back.readUTF(), Base64.getEncoder().encodeToString(bytes.toByteArray()));
        for (Checksum sum : List.of(new CRC32(), new Adler32(), new CRC32C())) {
            sum.update("123456789 and some more, for whole words".getBytes());
            show(sum.getValue());
        }
        for (String name : List.of("MD5", "SHA-1", "SHA-256", "SHA-512")) {
            show(HexFormat.of().formatHex(java.security.MessageDigest.getInstance(name).digest(new byte[200])));
        }
        show(new UUID(1, -2), UUID.randomUUID().version());

        PrintStream before = System.out;
        System.setOut(new PrintStream(bytes = new ByteArrayOutputStream(), true, "UTF-8"));
        System.out.printf("%s é", "caught");
        System.setOut(before);
        show(bytes.toString("UTF-8"));
    }
}
