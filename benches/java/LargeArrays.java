/** The workload large-arrays.ir, function for function. */
public final class LargeArrays {
    static final class Record {
        long key;
    }

    static Random random;
    static long[] latestCounts;
    static Record[] latestFound;

    static Record[] makeTable(int length) {
        Record[] table = new Record[length];
        for (int index = length - 1; index >= 0; index--) {
            Record record = new Record();
            record.key = index;
            table[index] = record;
        }
        return table;
    }

    static long serve(Record[] table, int length) {
        long[] counts = new long[length];
        latestCounts = counts;
        Record[] found = new Record[length];
        latestFound = found;
        long sum = 0;
        for (int left = length / 4096; left >= 0; left--) {
            Record record = table[(int) random.below(table.length)];
            int slot = (int) (record.key % length);
            found[slot] = record;
            sum += ++counts[slot] * record.key;
        }
        return sum;
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        random = new Random(1);
        long longest = Math.max(Math.min(size / 10, 2_000_000), 1);
        Record[] table = makeTable((int) Math.min(longest, 500_000));
        long sum = 0;
        long requests = 0;
        do {
            int length = (int) random.below(longest) + 1;
            sum += serve(table, length);
            requests++;
            size -= length;
        } while (size > 0);
        System.out.println("requests " + requests + ", sum " + sum);
    }
}
