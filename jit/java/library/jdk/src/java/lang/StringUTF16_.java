package java.lang;

final class StringUTF16_ {
    static final int HI_BYTE_SHIFT = 0;
    static final int LO_BYTE_SHIFT = 8;
}
