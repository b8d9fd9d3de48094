import static support.Trial.*;

import java.math.BigInteger;
import java.nio.charset.*;
import java.util.*;
import java.util.function.*;

/** Calls the text, number and array classes with random operands, many of them at the edges. */
public class RandomValues {
    static StringBuilder line;

    static <T> T noted(T operand) {
        line.append(" <").append(operand).append('>');
        return operand;
    }

    static String text(String... parts) {
        StringBuilder text = new StringBuilder();
        for (int count = below(6); count > 0; count--) text.append(any(parts));
        return noted(text.toString());
    }

    static String latin() { return text("a", "b", "ab", "A", " ", ",", "\t", "1", "\u00e9", "\u00df", "\u00b5", "\u00ff"); }
    static String text() { return oneIn(3) ? text("a", "\ud83d\ude00", "\u2003", "\u0416", "\ud83d") : latin(); }
    static String part() { return noted(oneIn(20) ? null : any("", "a", "ab", "b", " ", ",", "A")); }
    static String numeral() { return text("-", "+", "0", "1", "12", "7", "99999", "2147483648", "f", ".", "e", " "); }
    static int at() { return noted(oneIn(30) ? any(Integer.MIN_VALUE, Integer.MAX_VALUE) : below(9) - 1); }
    static int small() { return noted(below(9) - 1); }
    static int radix() { return noted(any(10, 10, 2, 16, 36, 1, 37)); }
    static int codePoint() { return noted(any(97, 98, 0xe9, 0x1f600, 0xd83d, -1, 0x110000)); }
    static int integer() { return noted(oneIn(3) ? any(0, 1, -1, Integer.MIN_VALUE, Integer.MAX_VALUE) : (int) bits()); }
    static long wide() { return noted(oneIn(3) ? any(0L, 1L, -1L, Long.MIN_VALUE, Long.MAX_VALUE) : bits()); }
    static long bits() { return RANDOM.nextLong() >> below(64); }
    static BigInteger big() { return BigInteger.valueOf(wide()).multiply(BigInteger.valueOf(oneIn(2) ? 1 : wide())); }
    static Charset charset() { return noted(any(StandardCharsets.UTF_8, StandardCharsets.US_ASCII, Charset.forName("latin1"))); }
    static <F> F function(F function) { return noted(oneIn(6)) ? null : function; }

    static double real() {
        return noted(switch (below(4)) {
            case 0 -> any(0.0, -0.0, 0.5, -0.5, 1.0, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE, Double.MAX_VALUE);
            case 1 -> Double.longBitsToDouble(RANDOM.nextLong());
            default -> bits() / any(1.0, 8.0, 1000.0, 1e9);
        });
    }

    static String all(Object... values) { return Arrays.deepToString(values); }

    static Object onString(String it, int choice) {
        return switch (choice) {
            case 0 -> all(it.charAt(at()), it.codePointAt(at()));
            case 1 -> oneIn(2) ? it.substring(at()) : it.substring(at(), at());
            case 2 -> all(it.indexOf(part(), at()), it.lastIndexOf(part(), at()), it.contains(part()));
            case 3 -> all(it.indexOf(codePoint(), at()), it.lastIndexOf(codePoint(), at()));
            case 4 -> all(it.startsWith(text(), at()), it.endsWith(part()), it.regionMatches(at(), text(), at(), at()));
            case 5 -> all(it.trim(), it.strip(), it.stripLeading(), it.stripTrailing(), it.isBlank(), it.hashCode());
            case 6 -> all(it.compareTo(text()), it.contentEquals(part()), it.equals(part()));
            case 7 -> all(it.replace(part(), part()), it.replace('a', 'b'), it.concat(part()));
            case 8 -> all(it.repeat(small()), it.repeat(0) == "", it.concat("") == it, it.replace("zz", "") == it);
            case 9 -> all(latin().toUpperCase(), latin().toLowerCase(), latin().compareToIgnoreCase(latin()));
            case 10 -> all(latin().split(noted(any(",", "", "a", "\\s+", "[ab]", "b*", "a?b")), small()));
            case 11 -> latin().replaceAll(noted(any(",", "", "\\s+", "[^a]", "b*", "\\w")), latin());
            case 12 -> all(it.getBytes(charset()), new String(it.getBytes(), charset()));
            case 13 -> oneIn(2) ? new String(it.toCharArray(), at(), at()) : new String(new byte[5], at(), at());
            case 14 -> { char[] chars = {'-', '-', '-', '-'}; it.getChars(at(), at(), chars, at()); yield all(chars); }
            case 15 -> String.join(part(), part(), it, part());
            default -> new StringJoiner(part(), part(), part()).setEmptyValue(part()).add(part()).add(it);
        };
    }

    static Object onBuilder(StringBuilder it, int choice) {
        Object result = switch (choice) {
            case 0 -> it.append(text()).append(real()).append(wide()).append((Object) part());
            case 1 -> oneIn(2) ? it.append(part(), at(), at()) : it.append(text().toCharArray(), at(), at());
            case 2 -> oneIn(2) ? it.insert(at(), part()) : oneIn(2) ? it.insert(at(), 'c') : it.insert(at(), (CharSequence) part());
            case 3 -> it.delete(at(), at());
            case 4 -> it.deleteCharAt(at());
            case 5 -> it.replace(at(), at(), part());
            case 6 -> it.reverse();
            case 7 -> { it.setLength(oneIn(2) ? small() : 20 * small()); yield it.length(); }
            case 8 -> { it.setCharAt(at(), 'x'); yield it.charAt(at()); }
            case 9 -> oneIn(2) ? it.substring(at()) : it.substring(at(), at());
            case 10 -> all(it.indexOf(part(), at()), it.lastIndexOf(part()), it.compareTo(new StringBuilder(text())));
            case 11 -> it.appendCodePoint(codePoint());
            case 12 -> oneIn(2) ? it.repeat(part(), small()) : it.repeat(codePoint(), small());
            case 13 -> { char[] chars = {'-', '-', '-', '-'}; it.getChars(at(), at(), chars, at()); yield all(chars); }
            default -> new StringBuffer(it).append(it).insert(at(), wide()).delete(at(), at()).reverse();
        };
        return all(result, it).replace('\0', '0');
    }

    static Object onNumbers(int choice) {
        int i = integer();
        long n = wide();
        double x = real();
        return switch (choice) {
            case 0 -> oneIn(2) ? Integer.parseInt(numeral(), radix()) : Long.parseLong(numeral(), radix());
            case 1 -> oneIn(2) ? (Object) Byte.valueOf(numeral(), radix()) : Short.valueOf(numeral());
            case 2 -> oneIn(2) ? (Object) Double.valueOf(numeral()) : Float.valueOf(numeral());
            case 3 -> all(Integer.toString(i, radix()), Long.toUnsignedString(n, radix()), Integer.toHexString(i));
            case 4 -> all(Integer.highestOneBit(i), Long.numberOfLeadingZeros(n), Integer.reverse(i), Long.reverseBytes(n));
            case 5 -> all(Integer.divideUnsigned(i, integer()), Long.remainderUnsigned(n, wide()));
            case 6 -> all(Math.floorDiv(i, integer()), Math.floorMod(n, wide()), Math.floorMod(n, i));
            case 7 -> switch (below(4)) {
                case 0 -> Math.addExact(n, wide());
                case 1 -> Math.subtractExact(n, wide());
                case 2 -> Math.addExact(i, integer());
                default -> Math.subtractExact(i, integer());
            };
            case 8 -> oneIn(2) ? Math.multiplyExact(n, wide()) : Math.multiplyExact(i, integer());
            case 9 -> all(Math.multiplyHigh(n, wide()), Math.unsignedMultiplyHigh(n, wide()), Math.clamp(n, i, integer()), Math.toIntExact(n));
            case 10 -> all(Math.round(x), Math.round((float) x), Math.rint(x), Math.floor(x), Math.ceil(x), Math.signum(x),
                    Math.fma(x, real(), real()), Math.fma((float) x, (float) real(), (float) real()), Math.copySign(x, (double) i));
            case 11 -> all(Math.ulp(x), Math.nextUp(x), Math.nextDown(x), Math.getExponent(x), Math.scalb(x, i % 2500));
            case 12 -> all(Math.min(x, real()), Math.max(x, real()), Math.toRadians(x), Math.toDegrees(x), Math.sqrt(x));
            case 13 -> all(Double.hashCode(x), Double.compare(x, real()), (float) x, Double.valueOf(x).shortValue());
            case 14 -> all(StrictMath.log(x), StrictMath.log(Math.abs(x)), StrictMath.log(1 + i / 1e13));
            case 15 -> all(new Random(n).nextGaussian(), new Random(n).nextInt(i), new Random(n).nextLong(wide(), wide()));
            case 16 -> oneIn(2) ? new Random(n).nextDouble(x) : new Random(n).nextDouble(x, real());
            case 17 -> all(big().multiply(big()).toString(radix()), big().hashCode(), big().divideAndRemainder(big()));
            case 18 -> all(big().gcd(big()), big().shiftRight(10 * small()), big().doubleValue(), big().mod(big()));
            case 19 -> oneIn(2) ? new BigInteger(numeral(), radix()) : oneIn(2) ? big().sqrt() : big().pow(small());
            default -> {
                char c = noted((char) below(256));
                yield all(Character.isLetter(c), Character.isWhitespace(c), (int) Character.toUpperCase(c),
                        Character.digit(c, radix()), Character.getNumericValue(c), Character.isLowerCase(c));
            }
        };
    }

    static Object onFormat(int choice) {
        String width = any("", "3", "12");
        String sign = any("", "+", " ", "(") + (width.isEmpty() ? "" : any("", "-", "0"));
        String precision = any("", ".0", ".2", ".11");
        Object operand = switch (below(8)) {
            case 0 -> noted(any(null, 'c', true, "text", (byte) -3, (short) -3));
            case 1 -> choice < 2 ? (Object) integer() : (Object) (float) real();
            default -> choice < 2 ? (Object) wide() : (Object) real();
        };
        String specifier = switch (choice) {
            case 0 -> sign + any("", ",") + width + "d";
            case 1 -> any("", "#") + width + any("x", "X", "o");
            case 2 -> sign + any("", ",") + width + precision + any("f", "g", "G");
            case 3 -> sign + width + precision + any("e", "E");
            default -> width + precision + any("s", "S", "b");
        };
        System.out.printf(noted("[%" + specifier + any("]", "]", "] %<s", "%%%n", "] %2$s", "%q")), operand);
        return "printed";
    }

    static BitSet bitSet() {
        BitSet set = oneIn(2) ? new BitSet() : new BitSet(below(200));
        for (int count = below(4); count > 0; count--) set.set(below(200));
        return noted(set);
    }

    static int bit() { return noted(oneIn(8) ? any(-1, 0, 63, 64, 128) : below(300)); }

    static Object onBits(BitSet it, int choice) {
        switch (choice) {
            case 0 -> it.set(bit(), oneIn(2));
            case 1 -> it.flip(bit());
            case 2 -> it.set(bit(), bit(), oneIn(2));
            case 3 -> it.flip(bit(), bit());
            case 4 -> it.and(bitSet());
            case 5 -> it.or(bitSet());
            case 6 -> it.xor(bitSet());
            default -> it.andNot(bitSet());
        }
        return all(it.toLongArray(), it.length(), it.cardinality(), it.hashCode(), it.size(), it.equals(it.clone()), it.size(),
                it.get(bit()), it.nextSetBit(bit()), it.nextClearBit(bit()));
    }

    static Object onObjects(Optional<String> it, int choice) {
        int[] ints = {below(5), below(5), below(5), below(5), below(5)};
        return switch (choice) {
            case 0 -> all(it.map(function((Function<String, String>) s -> part())), it.hashCode(), it.get());
            case 1 -> it.filter(function((Predicate<String>) String::isEmpty));
            case 2 -> it.flatMap(function((Function<String, Optional<String>>) s -> oneIn(3) ? null : it));
            case 3 -> it.or(function((Supplier<Optional<String>>) () -> Optional.ofNullable(part())));
            case 4 -> Objects.requireNonNullElseGet(it.orElse(null), function((Supplier<String>) RandomValues::part));
            case 5 -> oneIn(2) ? Objects.checkIndex(at(), at()) : Objects.checkFromToIndex(at(), at(), at());
            case 6 -> all(Objects.hash(part(), at()), Objects.checkFromIndexSize(at(), at(), at()));
            case 7 -> oneIn(2) ? all(Arrays.copyOfRange(ints, small(), small())) : all(Arrays.copyOf(ints, small()));
            case 8 -> { Arrays.sort(ints, at(), at()); yield all(ints, Arrays.binarySearch(ints, at(), at(), 2)); }
            case 9 -> { System.arraycopy(ints, at(), ints, at(), at()); yield all(ints); }
            default -> {
                Comparator<String> order = any(Comparator.naturalOrder(), Comparator.comparing(String::length), null);
                order = oneIn(2) ? Comparator.nullsFirst(order) : Comparator.nullsLast(order);
                String[] words = {part(), part(), null, part(), part(), part()};
                Arrays.sort(words, oneIn(2) ? order.reversed() : order.thenComparing(Comparator.reverseOrder()));
                yield all((Object) words);
            }
        };
    }

    static int choose(String family, int count) {
        int choice = below(count);
        line.insert(0, family + choice);
        return choice;
    }

    public static void main(String[] args) {
        for (int number = 0, rounds = start(args, 1200); number < rounds; number++) {
            // Each round has a seed of its own, so that one difference does not hide the next.
            long nextSeed = RANDOM.nextLong();
            System.out.println("round " + number);
            line = new StringBuilder();
            Object result;
            try {
                result = switch (below(9)) {
                    case 0, 1 -> onString(text(), choose("string", 17));
                    case 2, 3 -> onBuilder(new StringBuilder(text()), choose("builder", 15));
                    case 4, 5 -> onNumbers(choose("numbers", 21));
                    case 6 -> onFormat(choose("format", 5));
                    case 7 -> onBits(bitSet(), choose("bits", 8));
                    default -> onObjects(Optional.ofNullable(oneIn(2) ? null : part()), choose("objects", 11));
                };
            } catch (RuntimeException thrown) {
                result = describe(thrown);
            }
            System.out.println(line + " -> " + result);
            RANDOM.setSeed(nextSeed);
        }
    }
}
