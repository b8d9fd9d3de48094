public class Uncaught {
    public static void main(String[] args) {
        try {
            throw new IllegalStateException("this test ends with an uncaught exception");
        } finally {
            System.out.println("finally runs first");
        }
    }
}
