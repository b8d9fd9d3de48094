import static support.Show.*;

import java.util.*;
import java.util.function.*;
import java.util.stream.*;

public class Streams {
    record Person(String name, int age, String town) {}

    public static void main(String[] args) {
        List<Person> people = List.of(new Person("Ann", 31, "York"), new Person("Bo", 17, "Hull"), new Person("Cy", 64, "York"));
        show(people.stream().filter(p -> p.age() > 18).map(Person::name).collect(Collectors.joining(", ", "<", ">")));
        show(people.stream().collect(Collectors.groupingBy(Person::town, TreeMap::new, Collectors.averagingInt(Person::age))));
        show(people.stream().collect(Collectors.partitioningBy(p -> p.age() % 2 == 0, Collectors.counting())));
        show(people.stream().sorted(Comparator.comparing(Person::town).thenComparing(Person::age, Comparator.reverseOrder())).toList());
        show(IntStream.rangeClosed(1, 20).summaryStatistics(), DoubleStream.of(1.5, 2.25).average());
        show(Stream.iterate(1L, x -> x * 3).dropWhile(x -> x < 5).limit(5).flatMap(x -> Stream.of(x, -x)).distinct().toList());
        show(Arrays.toString("a b c".chars().mapToObj(Character::toString).toArray(String[]::new)));
        show(LongStream.range(0, 30).mapToObj(i -> i << 32 | i).collect(Collectors.toMap(i -> i, i -> i % 7)).values());
        attempt(() -> people.stream().collect(Collectors.toMap(Person::town, Person::age)));

        show(LongStream.range(0, 200_000).parallel().filter(x -> x % 3 == 0).map(x -> x * x).sum());
        List<Integer> numbers = new Random(4).ints(20_000, 0, 1000).boxed().toList();
        show(numbers.parallelStream().sorted().distinct().skip(10).limit(5).toList());
        show(new TreeMap<>(numbers.parallelStream().collect(Collectors.groupingByConcurrent(x -> x % 3, Collectors.counting()))));
        int[] sorted = numbers.stream().mapToInt(x -> x).toArray();
        Arrays.parallelSort(sorted);
        show(Arrays.hashCode(sorted));
        attemptType(() -> numbers.parallelStream().forEach(x -> { if (x == 500) throw new IllegalStateException(); }));
    }
}
