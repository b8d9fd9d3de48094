enum Level { HIGH, LOW }

class Members {
    static long retyped;
    static int nowStatic;
    int nowInstance;
    private int nowPrivate;
    final int nowFinal = 1;

    static int nowStatic() { return 0; }
    int nowInstance() { return 0; }
    private int nowPrivate() { return 0; }
    native int nowNative();
}

abstract class NowAbstract {}
interface NowInterface { static int answer() { return 0; } }
class NowClass { static int answer() { return 0; } }
final class NowFinal {}
sealed class NowSealed {}
final class Permitted extends NowSealed {}
class HasFinal { final void run() {} }

class Former { public int sides() { return 1; } }
class Emptied {}
class Hidden { int sides() { return 3; } }
abstract class Withdrawn { abstract String name(); }

interface Right { default String side() { return "right"; } }
interface Demanding { String side(); }

class Top { String name() { return "top"; } }
class Middle extends Top { String name() { return "middle"; } }
class Parent { int count = 4; String name() { return "parent"; } }
class Moved extends Parent {}
