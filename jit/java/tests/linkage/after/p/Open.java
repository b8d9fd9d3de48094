package p;

public class Open {
    static int nowOfPackage() { return 1; }
    protected static int nowProtected() { return 2; }
}
