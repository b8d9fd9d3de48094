import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.attribute.ConstantValueAttribute;
import java.lang.constant.*;
import java.nio.file.*;
import java.util.function.Consumer;

/** Writes valid classes that `javac` would not, into the folder that its argument names. */
public class Unusual {
    static final ClassDesc MAIN = ClassDesc.of("Written"), TOP = ClassDesc.of("Top"), MIDDLE = ClassDesc.of("Middle");
    static final ClassDesc OLD = ClassDesc.of("Old"), READER = ClassDesc.of("Reader");
    static final MethodTypeDesc GIVES_INT = MethodTypeDesc.of(CD_int);
    static Path folder;

    static void write(ClassDesc name, ClassDesc parent, Consumer<ClassBuilder> members) throws Exception {
        ClassFile.of().buildTo(folder.resolve(name.displayName() + ".class"), name, c -> {
            c.withSuperclass(parent).withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                    code -> code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
            members.accept(c);
        });
    }

    static void print(CodeBuilder code, ClassDesc type, Consumer<CodeBuilder> value) {
        ClassDesc stream = ClassDesc.of("java.io.PrintStream");
        value.accept(code.getstatic(ClassDesc.of("java.lang.System"), "out", stream));
        code.invokevirtual(stream, "println", MethodTypeDesc.of(CD_void, type));
    }

    static Consumer<FieldBuilder> constant(int flags, int value) {
        return field -> field.withFlags(flags).with(ConstantValueAttribute.of(value));
    }

    public static void main(String[] args) throws Exception {
        folder = Path.of(args[0]);
        write(TOP, CD_Object, c -> c.withMethodBody("level", GIVES_INT, 0, code -> code.iconst_1().ireturn()));
        write(MIDDLE, TOP, c -> c.withMethodBody("level", GIVES_INT, 0, code -> code.iconst_2().ireturn()));
        write(OLD, CD_Object, c -> c.withVersion(JAVA_8_VERSION, 0)
                .withField("settled", CD_int, ACC_STATIC | ACC_FINAL)
                .withMethodBody("unsettle", MTD_void, ACC_STATIC, code -> code.iconst_5().putstatic(OLD, "settled", CD_int).return_()));
        write(READER, CD_Object, c -> c.withField("seen", CD_int, ACC_STATIC | ACC_FINAL)
                .withField("first", CD_int, constant(ACC_STATIC | ACC_FINAL, 3))
                .withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, code -> code
                        .getstatic(OLD, "settled", CD_int).putstatic(READER, "seen", CD_int)
                        .getstatic(READER, "first", CD_int).iconst_1().iadd().putstatic(READER, "first", CD_int).return_()));
        write(MAIN, MIDDLE, c -> c
                .withField("twin", CD_int, 0).withField("twin", CD_long, 0)
                .withField("shared", CD_int, ACC_STATIC).withField("shared", CD_String, ACC_STATIC)
                .withField("counter", CD_int, constant(ACC_STATIC, 7))
                .withMethodBody("main", MTD_void, 0, Unusual::body));
    }

    static void body(CodeBuilder code) {
        print(code, CD_int, it -> it.aload(0).invokespecial(TOP, "level", GIVES_INT));
        code.aload(0).iconst_3().putfield(MAIN, "twin", CD_int).aload(0).lconst_1().putfield(MAIN, "twin", CD_long);
        print(code, CD_int, it -> it.aload(0).getfield(MAIN, "twin", CD_int));
        print(code, CD_long, it -> it.aload(0).getfield(MAIN, "twin", CD_long));
        code.iconst_4().putstatic(MAIN, "shared", CD_int).ldc("text").putstatic(MAIN, "shared", CD_String);
        print(code, CD_int, it -> it.getstatic(MAIN, "shared", CD_int));
        print(code, CD_String, it -> it.getstatic(MAIN, "shared", CD_String));
        code.getstatic(MAIN, "counter", CD_int).iconst_1().iadd().putstatic(MAIN, "counter", CD_int);
        print(code, CD_int, it -> it.getstatic(MAIN, "counter", CD_int));
        code.invokestatic(OLD, "unsettle", MTD_void);
        print(code, CD_int, it -> it.getstatic(READER, "seen", CD_int));
        print(code, CD_int, it -> it.getstatic(READER, "first", CD_int));
        code.return_();
    }
}
