package java.io;

public class OutputStreamWriter extends Writer {
    private final BufferedOutputStream out;
    /** The first half of a surrogate pair that a write cut in two, or nothing. */
    private String pending = "";

    public OutputStreamWriter(OutputStream out) { this.out = new BufferedOutputStream(out); }

    public synchronized void write(char[] chars, int from, int count) throws IOException {
        String text = pending.concat(new String(chars, from, count));
        int whole = text.length();
        if (whole > 0 && Character.isHighSurrogate(text.charAt(whole - 1))) whole--;
        pending = text.substring(whole);
        out.write(text.substring(0, whole).getBytes());
    }

    public void flush() throws IOException { out.flush(); }

    public synchronized void close() throws IOException {
        out.write(pending.getBytes());
        pending = "";
        out.close();
    }
}
