package java.lang;

import java.util.Objects;
import unbar.Support;

/** Those of the JVM's properties that are the same wherever Unbar runs. No other can be set, so the rest are absent. */
final class SystemProperties {
    private SystemProperties() {}

    static String get(String key) {
        if (Objects.requireNonNull(key, "key can't be null").isEmpty()) {
            throw new IllegalArgumentException("key can't be empty");
        }
        return switch (key) {
            case "line.separator" -> "\n";
            case "file.separator" -> "/";
            case "path.separator" -> ":";
            case "file.encoding", "stdout.encoding", "stderr.encoding" -> "UTF-8";
            case "os.name" -> "Linux";
            default -> {
                if (isDefinedByJvm(key)) throw Support.unsupported("the system property " + key);
                yield null;
            }
        };
    }

    private static boolean isDefinedByJvm(String key) {
        String[] prefixes = {
            "java.class.", "java.home", "java.io.tmpdir", "java.library.path", "java.runtime.", "java.specification.",
            "java.vendor", "java.version", "java.vm.", "jdk.debug", "native.encoding", "os.arch", "os.version",
            "stdin.encoding", "sun.", "user.country", "user.dir", "user.home", "user.language", "user.name",
            "user.script", "user.timezone", "user.variant",
        };
        for (String prefix : prefixes) if (key.startsWith(prefix)) return true;
        return false;
    }
}
