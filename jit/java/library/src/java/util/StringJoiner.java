package java.util;

public final class StringJoiner {
    private final StringBuilder text;
    private final String separator;
    private final String suffix;
    private String ifEmpty;
    private boolean hasParts;

    public StringJoiner(CharSequence separator) { this(separator, "", ""); }

    public StringJoiner(CharSequence separator, CharSequence prefix, CharSequence suffix) {
        text = new StringBuilder(prefix.toString());
        this.separator = separator.toString();
        this.suffix = suffix.toString();
    }

    public StringJoiner setEmptyValue(CharSequence value) {
        ifEmpty = value.toString();
        return this;
    }

    public StringJoiner add(CharSequence part) {
        if (hasParts) text.append(separator);
        text.append(String.valueOf(part));
        hasParts = true;
        return this;
    }

    public int length() { return hasParts || ifEmpty == null ? text.length() + suffix.length() : ifEmpty.length(); }
    public String toString() { return hasParts || ifEmpty == null ? text.toString().concat(suffix) : ifEmpty; }
}
