package java.nio.file;

public final class FileSystems_ {
    public static FileSystem getDefault() { return unbar.HostFileSystem.INSTANCE; }
}
