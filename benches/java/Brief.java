import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A short program that uses streams and `String.format`, for the time from start to exit. */
public class Brief {
    public static void main(String[] args) {
        Object byLength = Stream.of("a", "bb", "cc").collect(Collectors.groupingBy(String::length));
        double mean = IntStream.range(0, 100).filter(n -> n % 2 == 0).average().orElse(0);
        System.out.println(String.format("%s %.2f", byLength, mean));
    }
}
