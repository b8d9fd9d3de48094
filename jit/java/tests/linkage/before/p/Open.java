package p;

public class Open {
    public static int nowOfPackage() { return 1; }
    public static int nowProtected() { return 2; }
}
