package unbar;

import java.io.FileDescriptor;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** What `Files` does to the default file system. It makes no links. */
final class HostProvider extends FileSystemProvider {
    static long checked(long outcome, Path path) throws IOException {
        if (outcome >= 0) return outcome;
        String name = path.toString();
        throw outcome == Host.IS_ABSENT ? new NoSuchFileException(name)
                : outcome == Host.IS_DENIED ? new AccessDeniedException(name)
                : outcome == Host.EXISTS ? new FileAlreadyExistsException(name)
                : outcome == Host.IS_NOT_EMPTY ? new DirectoryNotEmptyException(name)
                : new FileSystemException(name, null, Host.reason(outcome));
    }

    private static long act(int operation, long number, Path path) throws IOException { return act(operation, number, 0, path); }

    private static long act(int operation, long number, int permissions, Path path) throws IOException {
        return checked(Host.onPath(operation, number, permissions, HostPath.of(path).place()), path);
    }

    private static Host.Status status(Path path, Object[] options) throws IOException {
        Host.Status status = new Host.Status(HostPath.of(path).place(), !has(options, LinkOption.NOFOLLOW_LINKS));
        checked(status.outcome, path);
        return status;
    }

    private static boolean has(Object[] options, Object option) { return Arrays.asList(options).contains(option); }

    public String getScheme() { return "file"; }
    public FileSystem newFileSystem(URI uri, Map<String, ?> settings) { throw new FileSystemAlreadyExistsException(); }
    public FileSystem getFileSystem(URI uri) { return HostFileSystem.INSTANCE; }
    public Path getPath(URI uri) { return new HostPath(uri.getPath()); }
    public void delete(Path path) throws IOException { act(Host.REMOVE, 0, path); }
    public boolean isHidden(Path path) { return path.getFileName() != null && path.getFileName().toString().startsWith("."); }
    public FileStore getFileStore(Path path) { throw Support.unsupported("file stores"); }

    public SeekableByteChannel newByteChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        return newFileChannel(path, options, attributes);
    }

    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        return open(path, options, HostAttributes.bits(attributes));
    }

    private FileChannel open(Path path, Set<? extends OpenOption> options, int permissions) throws IOException {
        if (options.contains(LinkOption.NOFOLLOW_LINKS)) throw Support.unsupported("opening a file with NOFOLLOW_LINKS");
        boolean appends = options.contains(StandardOpenOption.APPEND);
        boolean writes = appends || options.contains(StandardOpenOption.WRITE);
        boolean reads = !writes || options.contains(StandardOpenOption.READ);
        boolean truncates = options.contains(StandardOpenOption.TRUNCATE_EXISTING);
        if (appends && reads) throw new IllegalArgumentException("READ + APPEND not allowed");
        if (appends && truncates) throw new IllegalArgumentException("APPEND + TRUNCATE_EXISTING not allowed");
        int flags = reads ? Host.READS : 0;
        if (writes) {
            flags |= Host.WRITES | (appends ? Host.APPENDS : 0) | (truncates ? Host.TRUNCATES : 0);
            if (options.contains(StandardOpenOption.CREATE)) flags |= Host.CREATES;
            if (options.contains(StandardOpenOption.CREATE_NEW)) flags |= Host.CREATES | Host.IS_NEW;
        }
        FileDescriptor file = new FileDescriptor();
        file.handle = act(Host.OPEN, flags, permissions, path);
        if (appends) Native.system(Host.SEEK, file.handle, Host.onHandle(Host.SIZE, file.handle, 0), new byte[0]);
        if (options.contains(StandardOpenOption.DELETE_ON_CLOSE)) delete(path);
        return new HostChannel(file, reads, writes, null);
    }

    public DirectoryStream<Path> newDirectoryStream(Path folder, DirectoryStream.Filter<? super Path> filter)
            throws IOException {
        long outcome = Host.onPath(Host.LIST, 0, HostPath.of(folder).place());
        if (outcome == Host.IS_NO_FOLDER) throw new NotDirectoryException(folder.toString());
        List<Path> entries = new ArrayList<>();
        for (String name : Host.texts(Host.answer(checked(outcome, folder)))) {
            if (filter.accept(folder.resolve(name))) entries.add(folder.resolve(name));
        }
        return new DirectoryStream<>() {
            public Iterator<Path> iterator() { return Collections.unmodifiableList(entries).iterator(); }
            public void close() {}
        };
    }

    public void createDirectory(Path folder, FileAttribute<?>... attributes) throws IOException {
        act(Host.MAKE_FOLDER, 0, HostAttributes.bits(attributes), folder);
    }

    /** Gives false if the two are one file, which leaves nothing to do. */
    private boolean makeRoom(Host.Status source, Path target, CopyOption[] options) throws IOException {
        Host.Status present = new Host.Status(HostPath.of(target).place(), false);
        if (present.outcome < 0) return true;
        if (present.identity().equals(source.identity())) return false;
        if (!has(options, StandardCopyOption.REPLACE_EXISTING)) throw new FileAlreadyExistsException(target.toString());
        delete(target);
        return true;
    }

    public void copy(Path source, Path target, CopyOption... options) throws IOException {
        Host.Status status = status(source, options);
        if (status.isLink()) throw Support.unsupported("copying a link");
        if (!makeRoom(status, target, options)) return;
        if (status.isFolder()) {
            act(Host.MAKE_FOLDER, 0, status.permissions(), target);
        } else {
            try (FileChannel from = newFileChannel(source, Set.of());
                    FileChannel to = open(target, Set.of(StandardOpenOption.WRITE, StandardOpenOption.CREATE_NEW), status.permissions())) {
                to.transferFrom(from, 0, Long.MAX_VALUE);
            }
        }
        if (has(options, StandardCopyOption.COPY_ATTRIBUTES)) act(Host.SET_MODIFIED, status.modifiedNanoseconds(), target);
    }

    public void move(Path source, Path target, CopyOption... options) throws IOException {
        Host.Status status = status(source, new Object[] {LinkOption.NOFOLLOW_LINKS});
        boolean isAtomic = has(options, StandardCopyOption.ATOMIC_MOVE);
        if (!isAtomic && !makeRoom(status, target, options)) return;
        long outcome = Host.onPath(Host.RENAME, 0, HostPath.of(source).place() + "\0" + HostPath.of(target).place());
        if (outcome == Host.CROSSES_DEVICES && !isAtomic && status.isFile()) {
            copy(source, target, StandardCopyOption.COPY_ATTRIBUTES);
            delete(source);
        } else {
            checked(outcome, source);
        }
    }

    public boolean isSameFile(Path first, Path second) throws IOException {
        return first.equals(second) || status(first, new Object[0]).identity().equals(status(second, new Object[0]).identity());
    }

    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        int bits = 0;
        for (AccessMode mode : modes) bits |= mode == AccessMode.READ ? 4 : mode == AccessMode.WRITE ? 2 : 1;
        act(Host.ACCESS, bits, path);
    }

    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        if (type != BasicFileAttributes.class && type != PosixFileAttributes.class) throw new UnsupportedOperationException();
        return (A) new HostAttributes(status(path, options));
    }

    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        boolean isBasic = type == BasicFileAttributeView.class;
        return !isBasic && type != PosixFileAttributeView.class ? null : (V) new PosixFileAttributeView() {
            public String name() { return isBasic ? "basic" : "posix"; }
            public PosixFileAttributes readAttributes() throws IOException { return new HostAttributes(status(path, options)); }
            public UserPrincipal getOwner() { throw HostAttributes.noOwners(); }
            public void setOwner(UserPrincipal owner) { throw HostAttributes.noOwners(); }
            public void setGroup(GroupPrincipal group) { throw HostAttributes.noOwners(); }

            public void setPermissions(Set<PosixFilePermission> all) throws IOException {
                act(Host.SET_PERMISSIONS, 0, HostAttributes.bits(all), path);
            }

            public void setTimes(FileTime modified, FileTime accessed, FileTime created) throws IOException {
                if (modified != null) act(Host.SET_MODIFIED, modified.to(TimeUnit.NANOSECONDS), path);
            }
        };
    }

    public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) {
        throw Support.unsupported("attributes by name");
    }

    public void setAttribute(Path path, String name, Object value, LinkOption... options) {
        throw Support.unsupported("attributes by name");
    }
}
