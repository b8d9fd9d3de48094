package java.lang;

import unbar.Support;

public final class String_ {
    private String_(byte[] value, byte coder) { throw null; }

    public String intern() { return Support.intern((String) (Object) this); }

    /** It runs before any initialiser. */
    public static String_ ofLiteral(byte[] bytes, int coder) { return new String_(bytes, (byte) coder); }

    public static String_ owning(char[] chars) {
        byte[] bytes = new byte[chars.length];
        int all = 0;
        for (int i = 0; i < chars.length; i++) {
            bytes[i] = (byte) chars[i];
            all |= chars[i];
        }
        if (all < 256) return new String_(bytes, (byte) 0);
        bytes = new byte[2 * chars.length];
        for (int i = 0; i < chars.length; i++) {
            bytes[2 * i] = (byte) chars[i];
            bytes[2 * i + 1] = (byte) (chars[i] >> 8);
        }
        return new String_(bytes, (byte) 1);
    }
}
