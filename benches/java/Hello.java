/** For the time from start to exit. */
public final class Hello {
    public static void main(String[] args) {
        System.out.println("Hello, world");
    }
}
