package java.util.logging;

import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class Level$KnownLevel_ {
    private static Map<String, List<?>> nameToLevels = new HashMap<>();
    private static Map<Integer, List<?>> intToLevels = new HashMap<>();
    private static final ReferenceQueue<Level> QUEUE = new ReferenceQueue<>();
    /** The JDK has a level's class loader keep it alive. */
    private static final List<Level> KEPT = new ArrayList<>();

    private static void registerWithClassLoader(Level level) { KEPT.add(level); }
}
