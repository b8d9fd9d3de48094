package java.lang.invoke;

/** javac names this in every lambda. The importer makes the lambda's class itself, and never calls it. */
public final class LambdaMetafactory {
    public static native CallSite metafactory(
            MethodHandles.Lookup caller, String name, MethodType factory, MethodType erased, MethodHandle body, MethodType actual);
}
