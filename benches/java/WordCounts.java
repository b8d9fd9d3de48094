import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds words, counts them in a hash map, and ranks them. The size is the number of words. */
public final class WordCounts {
    private static final int WORDS_IN_A_TEXT = 100_000;

    public static void main(String[] args) {
        Random random = new Random(11);
        long sum = 0;
        for (long left = Long.parseLong(args[0]); left > 0; left -= WORDS_IN_A_TEXT) {
            Map<String, Integer> counts = new HashMap<>();
            for (long i = Math.min(left, WORDS_IN_A_TEXT); i > 0; i--) {
                counts.merge(word(random), 1, Integer::sum);
            }
            for (Map.Entry<String, Integer> entry : ranked(counts)) {
                sum = sum * 31 + entry.getKey().hashCode() + entry.getValue();
            }
        }
        System.out.println("checksum " + sum);
    }

    private static String word(Random random) {
        StringBuilder word = new StringBuilder();
        for (long letters = 2 + random.below(5); letters > 0; letters--) {
            word.append((char) ('a' + random.below(1 + random.below(6))));
        }
        return word.toString();
    }

    private static List<Map.Entry<String, Integer>> ranked(Map<String, Integer> counts) {
        List<Map.Entry<String, Integer>> entries = new ArrayList<>(counts.entrySet());
        entries.sort((a, b) -> {
            int order = b.getValue().compareTo(a.getValue());
            return order != 0 ? order : a.getKey().compareTo(b.getKey());
        });
        return entries;
    }
}
