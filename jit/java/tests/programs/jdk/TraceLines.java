import static support.Show.*;

/** The errors that the language raises name the line that failed. */
public class TraceLines {
    static int work(int[] numbers, int index, Object text, int divisor) {
        int sum = numbers[index];
        sum += ((String) text).length();
        sum /= divisor;
        sum += numbers[index + 1];
        return sum;
    }

    static void trace(int[] numbers, int index, Object text, int divisor) {
        try {
            work(numbers, index, text, divisor);
        } catch (RuntimeException error) {
            show(error.getClass(), error.getStackTrace()[0], error.getStackTrace()[1]);
        }
    }

    static void recurse(int[] depth) { try { recurse(depth); } finally { depth[0]++; } }

    public static void main(String[] args) {
        trace(null, 0, "", 1);
        trace(new int[1], 1, "", 1);
        trace(new int[1], 0, 1, 1);
        trace(new int[1], 0, null, 1);
        trace(new int[1], 0, "", 0);
        trace(new int[1], 0, "", 1);
        try {
            recurse(new int[1]);
        } catch (StackOverflowError error) {
            show(error.getStackTrace()[5]);
        }
    }
}
