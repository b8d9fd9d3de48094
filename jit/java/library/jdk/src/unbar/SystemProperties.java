package unbar;

import java.util.Objects;
import java.util.Properties;

/** The JDK asks for many properties that are not set, so the table is made only if the program wants it whole. */
public final class SystemProperties {
    private static volatile Properties all;

    private SystemProperties() {}

    public static String get(String key) {
        Properties table = all;
        if (table != null) return table.getProperty(key);
        return key.startsWith("user.") ? ofUser(key) : fixed(key);
    }

    public static void replace(Properties table) { all = table; }

    public static synchronized Properties all() {
        if (all == null) {
            String[] keys = {
                "file.encoding", "file.separator", "java.class.version", "java.home", "java.io.tmpdir",
                "java.runtime.name", "java.runtime.version", "java.specification.version", "java.vendor", "java.version",
                "java.vm.name", "java.vm.specification.version", "java.vm.vendor", "java.vm.version", "line.separator",
                "native.encoding", "os.arch", "os.name", "path.separator", "stderr.encoding", "stdin.encoding",
                "stdout.encoding", "sun.arch.data.model", "sun.jnu.encoding", "user.country", "user.dir", "user.home",
                "user.language", "user.name",
            };
            Properties table = new Properties();
            for (String key : keys) table.setProperty(key, get(key));
            all = table;
        }
        return all;
    }

    private static String fixed(String key) {
        return switch (key) {
            case "line.separator" -> "\n";
            case "file.separator" -> "/";
            case "path.separator" -> ":";
            case "file.encoding", "native.encoding", "sun.jnu.encoding" -> "UTF-8";
            case "stdin.encoding", "stdout.encoding", "stderr.encoding" -> "UTF-8";
            case "os.name" -> "Linux";
            case "java.home" -> Utf8.decode(Native.jdkHome());
            case "java.io.tmpdir" -> "/tmp";
            case "os.arch" -> Host.architecture().equals("x86_64") ? "amd64" : Host.architecture();
            case "sun.arch.data.model" -> "64";
            case "java.version", "java.runtime.version", "java.vm.version" -> Utf8.decode(Native.jdkVersion());
            case "java.specification.version", "java.vm.specification.version" -> "" + Host.release();
            case "java.class.version" -> 44 + Host.release() + ".0";
            case "java.vendor", "java.runtime.name", "java.vm.name", "java.vm.vendor" -> "Unbar";
            default -> null;
        };
    }

    private static String ofUser(String key) {
        return switch (key) {
            case "user.language" -> "en";
            case "user.country" -> "US";
            case "user.dir" -> Host.currentFolder();
            case "user.home" -> Objects.toString(Host.variable("HOME"), "?");
            case "user.name" -> Objects.toString(Host.variable("USER"), "?");
            default -> null;
        };
    }
}
