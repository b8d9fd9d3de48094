package unbar;

import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import sun.nio.fs.Globs_;

/** The default file system. The JDK's own works on memory outside the heap. */
public final class HostFileSystem extends FileSystem {
    public static final HostFileSystem INSTANCE = new HostFileSystem();

    private final HostProvider provider = new HostProvider();

    private HostFileSystem() {}

    public FileSystemProvider provider() { return provider; }
    public void close() { throw new UnsupportedOperationException(); }
    public boolean isOpen() { return true; }
    public boolean isReadOnly() { return false; }
    public String getSeparator() { return "/"; }
    public Iterable<Path> getRootDirectories() { return List.of(new HostPath("/")); }
    public Set<String> supportedFileAttributeViews() { return Set.of("basic", "posix"); }
    public Iterable<FileStore> getFileStores() { throw Support.unsupported("file stores"); }
    public UserPrincipalLookupService getUserPrincipalLookupService() { throw Support.unsupported("the owners of files"); }
    public WatchService newWatchService() { throw Support.unsupported("watching files"); }

    public Path getPath(String first, String... more) {
        String text = Objects.requireNonNull(first);
        for (String name : more) if (!name.isEmpty()) text = text.isEmpty() ? name : text + "/" + name;
        return new HostPath(text);
    }

    public PathMatcher getPathMatcher(String syntaxAndPattern) {
        int colon = syntaxAndPattern.indexOf(':');
        if (colon <= 0) throw new IllegalArgumentException();
        String syntax = syntaxAndPattern.substring(0, colon);
        String text = syntaxAndPattern.substring(colon + 1);
        if (syntax.equalsIgnoreCase("glob")) text = Globs_.toUnixRegexPattern(text);
        else if (!syntax.equalsIgnoreCase("regex")) throw new UnsupportedOperationException("Syntax '" + syntax + "' not recognized");
        Pattern pattern = Pattern.compile(text);
        return path -> pattern.matcher(path.toString()).matches();
    }
}
