import static support.Show.*;

import java.util.Arrays;
import java.util.StringJoiner;

public class Strings {
    static void builders() {
        StringBuilder b = new StringBuilder();
        b.append(1).append(Long.MIN_VALUE).append('c').append(true).append((String) null).append((Object) null).append(new char[] {'x', 'y'});
        show(b, b.length(), b.capacity(), b.indexOf("null"), b.lastIndexOf("null"), b.charAt(1), b.substring(20, 24));
        show(b.insert(0, "<").insert(2, 42).delete(5, 20).deleteCharAt(0).replace(1, 3, "---").append("abcdef", 1, 3).append(b));
        b.setLength(4);
        b.setCharAt(0, '#');
        b.setLength(5);
        show((int) b.charAt(4), b.delete(4, 99).reverse(), new StringBuilder("a\ud83d\ude00b").reverse());
        show(new StringBuffer("ab").append(1).insert(1, 'x').reverse(), b.equals(new StringBuilder(b)));
        attemptType(() -> b.charAt(4));
        attemptType(() -> b.insert(9, "x"));
        attemptType(() -> b.delete(3, 2));
        attemptType(() -> b.setLength(-1));
    }

    public static void main(String[] args) {
        String s = "Hello, World";
        String none = null;
        char c = 'c';
        byte b = -3;
        show(s + c + b + 1L + none + true + (char) (c + 1) + (c + 1) + '\1' + "\2" + new StringBuilder("sb"), none += null);
        show(s.length(), s.hashCode(), s.charAt(4), s.substring(7), s.substring(3, 3), s.toUpperCase(), s.toLowerCase(), s.concat("!"));
        show(s.indexOf('o'), s.indexOf('o', 5), s.indexOf("World"), s.indexOf("", 99), s.lastIndexOf('o'), s.lastIndexOf("l", 9), s.indexOf('z'));
        show(s.startsWith("Hell"), s.endsWith("d"), s.endsWith(s + s), s.contains(", "), s.equalsIgnoreCase("hELLO, wORLD"), s.equals(null));
        show(s.compareTo("Help"), s.compareTo("Hello"), s.compareToIgnoreCase("HELP"), "[" + " \t x y \n".trim() + "]");
        show(s.replace('l', 'L'), s.replace("l", ""), "aaa".replace("aa", "b"), "ab".replace("", "-"), s.replace('z', 'y') == s);
        show(s == "Hello, " + "World", new String(s) == s, new String(s).intern() == s, (s + c).intern() == (s + c).intern());
        char[] chars = s.toCharArray();
        String copy = new String(chars, 7, 5);
        chars[7] = 'w';
        s.getChars(0, 2, chars, 10);
        show(copy, String.valueOf(chars), String.join("/", "a", null, "c"), new StringJoiner(",", "<", ">").add("a").add("b"));
        String wide = "\0\u00e9\u00df\u20ac\ud83d\ude00";
        show(wide, wide.length(), wide.hashCode(), wide.codePointAt(4), Arrays.toString(wide.getBytes()), new String(wide.getBytes()).equals(wide));
        show("\ud83d alone", "stra\u00dfe \u00ff\u00e9".toUpperCase());
        String[][] splits = {{"a,b,,c,,", ","}, {",a", ","}, {"", ","}, {",", ","}, {"abc", ""}, {" a  b\tc", "\\s+"}, {"a.b", "\\."},
            {"a, b;c", "[,;] ?"}, {"a1b22c", "\\d*"}, {"x->y", "->"}, {"it's a-b", "[^a-z']+"}};
        for (String[] split : splits) {
            show(Arrays.toString(split[0].split(split[1])), Arrays.toString(split[0].split(split[1], 2)),
                    split[0].split(split[1], -1).length, split[0].replaceAll(split[1], "_"));
        }
        attemptType(() -> s.charAt(12));
        attemptType(() -> s.substring(5, 4));
        attemptType(() -> s.substring(13));
        builders();
    }
}
