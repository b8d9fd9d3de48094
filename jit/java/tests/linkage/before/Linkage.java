import java.util.function.*;

/** Compiled against the classes below, and run against those of `after`. `Gone` classes are deleted. */
public class Linkage {
    static void attempt(String what, Supplier<Object> action) {
        try {
            System.out.println(what + ": " + action.get());
        } catch (NoClassDefFoundError | NoSuchFieldError | NoSuchMethodError | InstantiationError error) {
            System.out.println(what + ": " + error + ", " + error.getCause());
        } catch (LinkageError error) {
            System.out.println(what + ": " + error.getClass().getName());
        }
    }

    static int rank(Level level) {
        switch (level) {
            case LOW: return 1;
            case DROPPED: return 2;
            default: return 3;
        }
    }

    public static void main(String[] args) {
        Object text = "text", none = null;
        attempt("missing class", () -> new Gone());
        attempt("missing superclass", () -> new ExtendsGone());
        attempt("missing interface", () -> new ImplementsGone());
        attempt("null against a missing class", () -> (none instanceof Gone) + " " + (Gone) none);
        attempt("test against a missing class", () -> text instanceof Gone);
        attempt("cast to a missing class", () -> (Gone[]) text);
        attempt("literal of a missing class", () -> Gone.class);
        attempt("missing field", () -> new Members().dropped);
        attempt("retyped field", () -> Members.retyped);
        attempt("missing method", () -> Members.dropped("a", 1));
        attempt("missing constructor", () -> new Members(1));
        attempt("reference to a missing class", () -> (Supplier<Object>) Gone::new != null);
        attempt("reference to a missing method", () -> (BiFunction<String, Integer, Integer>) Members::dropped != null);
        attempt("reference to a private method", () -> (Supplier<Object>) new Members()::nowPrivate != null);
        attempt("reference to a native method", () -> (Supplier<Object>) new Members()::nowNative != null);
        attempt("lambda that takes a missing class", () -> ((Consumer<Gone>) gone -> { }) != null);
        attempt("missing constant", () -> rank(Level.LOW) + " " + rank(Level.HIGH));
        attempt("now a static field", () -> new Members().nowStatic);
        attempt("now an instance field", () -> Members.nowInstance);
        attempt("now a static method", () -> new Members().nowStatic());
        attempt("now an instance method", () -> Members.nowInstance());
        attempt("now a private field", () -> new Members().nowPrivate);
        attempt("now a private method", () -> new Members().nowPrivate());
        attempt("now a final field", () -> new Members().nowFinal = 2);
        attempt("now native", () -> new Members().nowNative());
        attempt("now of its package", () -> p.Open.nowOfPackage());
        attempt("now protected", () -> p.Open.nowProtected());
        attempt("now protected, from a subclass", () -> Insider.call());
        attempt("now a hidden class", () -> new p.NowHidden());
        attempt("now a hidden superclass", () -> new ExtendsHidden());
        attempt("now abstract", () -> new NowAbstract());
        attempt("now an interface", () -> NowInterface.answer());
        attempt("now a class", () -> NowClass.answer());
        attempt("extends an interface", () -> new ExtendsInterface());
        attempt("implements a class", () -> new ImplementsClass());
        attempt("extends a final class", () -> new ExtendsFinal());
        attempt("extends a sealed class", () -> new ExtendsSealed());
        attempt("overrides a final method", () -> new OverridesFinal());
        attempt("no longer implements", () -> { Shape shape = new Former(); return shape.sides(); });
        attempt("unimplemented", () -> ((Shape) new Hollow()).sides());
        attempt("implemented out of sight", () -> ((Shape) new Shy()).sides());
        attempt("abstract through super", () -> new CallsSuper().name());
        attempt("conflicting defaults", () -> ((Left) new Both()).side());
        attempt("default beside an abstract method", () -> ((Left) new Half()).side());
        attempt("gained by a class in between", () -> new Bottom().name());
        attempt("narrowed to its package", () -> p.Narrow.call(new q.Beyond()));
        attempt("moved up", () -> new Moved().count + " " + new Moved().name());
    }
}

class Gone {}
interface GoneInterface {}
class ExtendsGone extends Gone {}
class ImplementsGone implements GoneInterface {}
enum Level { LOW, DROPPED, HIGH }

class Members {
    int dropped, nowStatic, nowPrivate, nowFinal;
    static int retyped, nowInstance;

    Members() {}
    Members(int unused) {}

    static int dropped(String text, int number) { return 0; }
    int nowStatic() { return 0; }
    static int nowInstance() { return 0; }
    int nowPrivate() { return 0; }
    int nowNative() { return 0; }
}

class Insider extends p.Open { static int call() { return nowProtected(); } }
class ExtendsHidden extends p.NowHidden {}
class NowAbstract {}
class NowInterface { static int answer() { return 0; } }
interface NowClass { static int answer() { return 0; } }
class ExtendsInterface extends NowInterface {}
class ImplementsClass implements NowClass {}
class NowFinal {}
class ExtendsFinal extends NowFinal {}
class NowSealed {}
class ExtendsSealed extends NowSealed {}
class HasFinal { void run() {} }
class OverridesFinal extends HasFinal { void run() {} }

interface Shape { int sides(); }
class Former implements Shape { public int sides() { return 1; } }
class Emptied { public int sides() { return 2; } }
class Hollow extends Emptied implements Shape {}
class Hidden { public int sides() { return 3; } }
class Shy extends Hidden implements Shape {}
class Withdrawn { String name() { return "there"; } }
class CallsSuper extends Withdrawn { String name() { return super.name(); } }

interface Left { default String side() { return "left"; } }
interface Right {}
interface Demanding {}
class Both implements Left, Right {}
class Half implements Left, Demanding {}

class Top { String name() { return "top"; } }
class Middle extends Top {}
class Bottom extends Middle { String name() { return super.name(); } }
class Parent {}
class Moved extends Parent { int count; String name() { return "moved"; } }
