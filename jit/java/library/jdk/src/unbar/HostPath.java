package unbar;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** A path of the default file system. */
final class HostPath implements Path {
    /** It has no doubled slash, and ends in one only if it is the root. */
    private final String text;

    HostPath(String input) {
        if (input.indexOf(0) >= 0) throw new InvalidPathException(input, "Nul character not allowed");
        while (input.contains("//")) input = input.replace("//", "/");
        text = input.length() > 1 && input.endsWith("/") ? input.substring(0, input.length() - 1) : input;
    }

    private HostPath(boolean isAbsolute, List<String> names) { text = (isAbsolute ? "/" : "") + String.join("/", names); }

    static HostPath of(Path path) {
        if (Objects.requireNonNull(path) instanceof HostPath own) return own;
        throw new ProviderMismatchException();
    }

    /** What the system is given for it. */
    String place() { return text.isEmpty() ? "." : text; }

    /** The empty path has one name, which is empty. */
    private List<String> names() {
        List<String> names = new ArrayList<>();
        for (int start = isAbsolute() ? 1 : 0, end; start <= text.length() && !text.equals("/"); start = end + 1) {
            end = text.indexOf('/', start);
            if (end < 0) end = text.length();
            names.add(text.substring(start, end));
        }
        return names;
    }

    public FileSystem getFileSystem() { return HostFileSystem.INSTANCE; }
    public boolean isAbsolute() { return text.startsWith("/"); }
    public Path getRoot() { return isAbsolute() ? new HostPath("/") : null; }
    public Path getFileName() { return text.equals("/") ? null : new HostPath(text.substring(text.lastIndexOf('/') + 1)); }
    public int getNameCount() { return names().size(); }
    public Path getName(int index) { return subpath(index, index + 1); }
    public Path toAbsolutePath() { return new HostPath(Host.currentFolder()).resolve(this); }
    public int compareTo(Path other) { return Arrays.compareUnsigned(Utf8.encode(text), Utf8.encode(((HostPath) other).text)); }
    public boolean equals(Object other) { return other instanceof HostPath path && text.equals(path.text); }
    public int hashCode() { return text.hashCode(); }
    public String toString() { return text; }
    public URI toUri() { return URI.create("file://" + toAbsolutePath().toFile().toURI().toASCIIString().substring(5)); }

    public Path getParent() {
        int slash = text.lastIndexOf('/');
        return slash < 0 || text.equals("/") ? null : new HostPath(text.substring(0, Math.max(slash, 1)));
    }

    public Path subpath(int from, int to) {
        if (from < 0 || from >= to || to > getNameCount()) throw new IllegalArgumentException();
        return new HostPath(false, names().subList(from, to));
    }

    public boolean startsWith(Path other) {
        if (!(Objects.requireNonNull(other) instanceof HostPath start)) return false;
        return equals(start) || !start.text.isEmpty() && text.startsWith(start.text.equals("/") ? "/" : start.text + "/");
    }

    public boolean endsWith(Path other) {
        if (!(Objects.requireNonNull(other) instanceof HostPath end)) return false;
        return equals(end) || !end.text.isEmpty() && text.endsWith("/" + end.text);
    }

    public Path resolve(Path other) {
        HostPath rest = of(other);
        return rest.isAbsolute() || text.isEmpty() ? rest : new HostPath(text + "/" + rest.text);
    }

    public Path normalize() { return new HostPath(isAbsolute(), plainNames()); }

    /** Without the dots that can go. */
    private List<String> plainNames() {
        List<String> kept = new ArrayList<>();
        for (String name : names()) {
            boolean goesUp = name.equals("..");
            if (goesUp && !kept.isEmpty() && !kept.get(kept.size() - 1).equals("..")) kept.remove(kept.size() - 1);
            else if (!(name.isEmpty() || name.equals(".") || goesUp && isAbsolute())) kept.add(name);
        }
        return kept;
    }

    public Path relativize(Path other) {
        if (of(other).isAbsolute() != isAbsolute()) throw new IllegalArgumentException("'other' is different type of Path");
        if (text.isEmpty()) return other;
        List<String> from = plainNames();
        List<String> to = of(other).plainNames();
        while (!from.isEmpty() && !to.isEmpty() && from.get(0).equals(to.get(0))) {
            from.remove(0);
            to.remove(0);
        }
        if (from.contains("..")) throw new IllegalArgumentException("Unable to compute relative path from " + this + " to " + other);
        for (int i = 0; i < from.size(); i++) to.add(0, "..");
        return new HostPath(false, to);
    }

    public Path toRealPath(LinkOption... options) throws IOException {
        byte[] real = Host.answer(HostProvider.checked(Host.onPath(Host.REAL_PATH, 0, place()), this));
        return options.length > 0 ? toAbsolutePath().normalize() : new HostPath(new String(real, StandardCharsets.UTF_8));
    }

    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw Support.unsupported("watching files");
    }
}
