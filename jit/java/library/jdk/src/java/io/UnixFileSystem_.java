package java.io;

import java.nio.charset.StandardCharsets;
import java.util.Objects;
import unbar.Host;

/** It replaces the methods that `File` calls, since the natives below them are renamed from release to release. */
class UnixFileSystem_ {
    private static String path(File file) { return file.getPath().isEmpty() && !Host.isBefore(25) ? "." : file.getPath(); }
    private static Host.Status status(File file) { return new Host.Status(path(file), true); }

    /** As `FileSystem` has them: it exists, it is a file, it is a folder. */
    private int getBooleanAttributes0(File file) {
        Host.Status status = status(file);
        return status.outcome < 0 ? 0 : 1 | (status.isFile() ? 2 : 0) | (status.isFolder() ? 4 : 0);
    }

    public boolean checkAccess(File file, int access) { return Host.onPath(Host.ACCESS, access, path(file)) >= 0; }
    public long getLastModifiedTime(File file) { return status(file).modifiedNanoseconds() / 1_000_000; }
    public long getLength(File file) { return status(file).size(); }
    public boolean delete(File file) { return Host.onPath(Host.REMOVE, 0, file.getPath()) >= 0; }
    public boolean createDirectory(File file) { return Host.onPath(Host.MAKE_FOLDER, 0, file.getPath()) >= 0; }
    public boolean rename(File from, File to) { return Host.onPath(Host.RENAME, 0, from.getPath() + "\0" + to.getPath()) >= 0; }
    public boolean setReadOnly(File file) { return setPermission(file, 2, false, false); }
    public int getNameMax(String path) { return 255; }

    public boolean setLastModifiedTime(File file, long millis) {
        return Host.onPath(Host.SET_MODIFIED, millis * 1_000_000, path(file)) >= 0;
    }

    public boolean setPermission(File file, int access, boolean enables, boolean isForOwner) {
        int bits = access * (isForOwner ? 0100 : 0111);
        int before = status(file).permissions();
        return Host.onPath(Host.SET_PERMISSIONS, 0, enables ? before | bits : before & ~bits, path(file)) >= 0;
    }

    public String[] list(File file) {
        long outcome = Host.onPath(Host.LIST, 0, path(file));
        return outcome < 0 ? null : Host.texts(Host.answer(outcome)).toArray(new String[0]);
    }

    public boolean createFileExclusively(String path) throws IOException {
        long outcome = Host.onPath(Host.OPEN, Host.WRITES | Host.CREATES | Host.IS_NEW, path);
        if (outcome != Host.EXISTS) Host.onHandle(Host.CLOSE, Host.checked(outcome), 0);
        return outcome != Host.EXISTS;
    }

    /** The part that exists has its links followed, and the rest only loses its dots. */
    public String canonicalize(String path) throws IOException {
        long outcome = Host.onPath(Host.REAL_PATH, 0, path);
        if (outcome >= 0) return new String(Host.answer(outcome), StandardCharsets.UTF_8);
        File file = new File(path);
        if (file.getParent() == null) return path;
        File parent = new File(canonicalize(file.getParent()));
        if (file.getName().equals("..")) return Objects.toString(parent.getParent(), "/");
        return file.getName().equals(".") ? parent.getPath() : new File(parent, file.getName()).getPath();
    }
}
