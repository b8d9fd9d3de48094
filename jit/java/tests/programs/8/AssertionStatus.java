public class AssertionStatus {
    static class Other {}

    public static void main(String[] args) {
        System.out.println(AssertionStatus.class.desiredAssertionStatus());
        for (int turn = 0; turn < 2; turn++) {
            System.out.println((turn == 0 ? AssertionStatus.class : Other.class).desiredAssertionStatus());
        }
    }
}
