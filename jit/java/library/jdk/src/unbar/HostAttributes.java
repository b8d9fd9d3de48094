package unbar;

import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** A file's kind, size, permissions and time of last change, which stands for its other times too. */
record HostAttributes(Host.Status status) implements PosixFileAttributes {
    /** Marks permissions that were asked for, so that having none differs from asking for the usual ones. */
    private static final int ASKED = 01000;

    static Error noOwners() { return Support.unsupported("the owners of files"); }

    static int bits(Set<PosixFilePermission> permissions) {
        int bits = ASKED;
        for (PosixFilePermission permission : permissions) bits |= 0400 >> permission.ordinal();
        return bits;
    }

    /** Those of a new file, or 0. */
    static int bits(FileAttribute<?>[] attributes) {
        int bits = 0;
        for (FileAttribute<?> attribute : attributes) {
            if (!attribute.name().equals("posix:permissions")) throw new UnsupportedOperationException(attribute.name());
            bits = bits((Set<PosixFilePermission>) attribute.value());
        }
        return bits;
    }

    public Set<PosixFilePermission> permissions() {
        Set<PosixFilePermission> all = new HashSet<>();
        for (PosixFilePermission it : PosixFilePermission.values()) if ((status.permissions() & 0400 >> it.ordinal()) != 0) all.add(it);
        return all;
    }

    public FileTime lastModifiedTime() { return FileTime.from(status.modifiedNanoseconds(), TimeUnit.NANOSECONDS); }
    public FileTime lastAccessTime() { return lastModifiedTime(); }
    public FileTime creationTime() { return lastModifiedTime(); }
    public boolean isRegularFile() { return status.isFile(); }
    public boolean isDirectory() { return status.isFolder(); }
    public boolean isSymbolicLink() { return status.isLink(); }
    public boolean isOther() { return !isRegularFile() && !isDirectory() && !isSymbolicLink(); }
    public long size() { return status.size(); }
    public Object fileKey() { return status.identity(); }
    public UserPrincipal owner() { throw noOwners(); }
    public GroupPrincipal group() { throw noOwners(); }
}
