import static support.Show.*;

import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;

public class FileTrees {
    static Path root;

    static void fails(Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            show(thrown.toString().replace(root.toString(), "ROOT"));
        }
    }

    public static void main(String[] args) throws Exception {
        root = Files.createTempDirectory("trees");
        Path notes = Files.createDirectories(root.resolve("a/é")).resolve("notes.txt");
        Files.writeString(notes, "one\ntwo €\n");
        Files.write(notes, List.of("three"), StandardOpenOption.APPEND);
        show(Files.readAllLines(notes), Files.size(notes), Files.isRegularFile(notes), Files.exists(root.resolve("b")));
        try (Stream<String> lines = Files.lines(notes)) {
            show(lines.map(String::length).toList());
        }
        show(notes.toFile().setExecutable(true), new TreeSet<>(Files.getPosixFilePermissions(root)));
        Files.move(Files.copy(notes, root.resolve("copy")), root.resolve("a/moved.txt"));
        try (Stream<Path> all = Files.walk(root); DirectoryStream<Path> some = Files.newDirectoryStream(root.resolve("a"), "*.txt")) {
            show(all.map(root::relativize).sorted().toList(), some.iterator().next().getFileName());
        }
        show(Files.isExecutable(root.resolve("a/moved.txt")));
        fails(() -> Files.readAllBytes(root.resolve("none")));
        fails(() -> Files.createFile(notes));
        fails(() -> Files.delete(root));
        fails(() -> Files.list(notes));
        fails(() -> new FileReader(root.toFile()));
        fails(() -> new FileOutputStream(root + "/none/x"));

        File file = new File(root.toFile(), "plain");
        try (PrintWriter out = new PrintWriter(new FileWriter(file))) {
            out.println("first\r\nsecond");
        }
        try (RandomAccessFile random = new RandomAccessFile(file, "rw")) {
            random.seek(random.length());
            random.writeInt(0x41424344);
            random.seek(1);
            show(random.readLine(), random.getFilePointer());
        }
        try (BufferedReader in = new BufferedReader(new FileReader(file)); FileInputStream raw = new FileInputStream(file)) {
            show(in.lines().toList(), raw.skip(3), raw.available(), raw.read(), raw.readAllBytes().length);
        }
        try (FileChannel channel = FileChannel.open(file.toPath())) {
            show(channel.read(ByteBuffer.allocate(4), 2), channel.position(), channel.size());
        }
        show(file.setLastModified(5000), file.lastModified(), file.createNewFile(), file.renameTo(new File(root + "/other")), file.exists());
        show(new TreeSet<>(List.of(root.toFile().list())), new File(root + "/a/../b/./c").getCanonicalFile().getParentFile().getName());

        String[] texts = {"", "/", "a", "a/b", "/a//b/", "../a", "a/../..", "./a/.", "/.."};
        for (String first : texts) {
            Path p = Path.of(first);
            show(p, p.getParent(), p.getFileName(), p.getNameCount(), p.normalize(), p.getRoot());
            for (String second : texts) {
                Path q = Path.of(second);
                show(p.resolve(q), p.startsWith(q), p.endsWith(q), Integer.signum(p.compareTo(q)));
                attemptType(() -> show(p.relativize(q)));
            }
        }
        try (Stream<Path> all = Files.walk(root)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
        }
        System.setProperty("own", "value");
        show(Files.exists(root), System.getProperty("own"), System.getProperty("none", "?"), System.getenv("PATH"), System.getenv("NO SUCH"));
        show(System.getenv().containsKey("PATH"), Path.of("").toAbsolutePath().toString().equals(System.getProperty("user.dir")));
    }
}
