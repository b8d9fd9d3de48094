import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Modifier;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Stream;

/**
 * Prints each public supertype that a public class has in only one of the JDK and the library's jar, which is the
 * first argument. Further arguments name classes to treat as absent from the jar.
 */
public class Supertypes {
    static final Map<String, ClassModel> LIBRARY = new TreeMap<>();

    static String name(ClassEntry entry) { return entry.asInternalName().replace('/', '.'); }
    static boolean isPublic(ClassModel model) { return model.flags().has(AccessFlag.PUBLIC); }

    static Stream<String> inLibrary(String name) {
        ClassModel model = LIBRARY.get(name);
        if (model == null) return Stream.empty();
        Stream<ClassEntry> direct = Stream.concat(model.superclass().stream(), model.interfaces().stream());
        return Stream.concat(Stream.of(name).filter(_ -> isPublic(model)), direct.flatMap(it -> inLibrary(name(it))));
    }

    static Stream<String> inJdk(Class<?> type) {
        boolean isPublic = Modifier.isPublic(type.getModifiers()) && type.getModule().isExported(type.getPackageName());
        Class<?> parent = type.isInterface() ? Object.class : type.getSuperclass();
        Stream<Class<?>> direct = Stream.concat(Stream.ofNullable(parent), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.of(type.getName()).filter(_ -> isPublic), direct.flatMap(Supertypes::inJdk));
    }

    public static void main(String[] args) throws Exception {
        try (var jar = FileSystems.newFileSystem(Path.of(args[0])); var files = Files.walk(jar.getPath("java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                ClassModel model = ClassFile.of().parse(file);
                LIBRARY.put(name(model.thisClass()), model);
            }
        }
        List.of(args).subList(1, args.length).forEach(LIBRARY::remove);
        for (ClassModel model : LIBRARY.values()) {
            if (!isPublic(model)) continue;
            String name = name(model.thisClass());
            List<String> own = inLibrary(name).distinct().toList();
            List<String> wanted = inJdk(Class.forName(name, false, null)).distinct().toList();
            for (String type : wanted) if (!own.contains(type)) System.out.println(name + " lacks " + type);
            for (String type : own) if (!wanted.contains(type)) System.out.println(name + " must not be " + type);
        }
    }
}
