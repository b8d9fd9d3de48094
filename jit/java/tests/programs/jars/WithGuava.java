import static support.Show.*;

import com.google.common.base.*;
import com.google.common.cache.*;
import com.google.common.collect.*;
import com.google.common.graph.*;
import com.google.common.hash.*;
import com.google.common.io.*;
import com.google.common.math.*;
import com.google.common.util.concurrent.*;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Executors;

public class WithGuava {
    public static void main(String[] args) throws Exception {
        List<String> words = Splitter.on(CharMatcher.anyOf(" ,")).omitEmptyStrings().splitToList("to be, or not to be");
        show(ImmutableSortedMultiset.copyOf(words), Multimaps.index(words, String::length), Joiner.on('|').join(ImmutableList.copyOf(words).reverse()));
        show(Sets.cartesianProduct(ImmutableSet.of(1, 2), ImmutableSet.of("x", "y")), ImmutableBiMap.of(1, "a", 2, "b").inverse());
        RangeSet<Integer> ranges = TreeRangeSet.create(List.of(Range.closed(1, 9), Range.open(20, 30)));
        ranges.remove(Range.singleton(5));
        Table<String, Integer, Character> table = TreeBasedTable.create();
        table.put("row", 2, 'c');
        show(ranges, table, CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, "someName"), BigIntegerMath.binomial(90, 40));
        show(Hashing.murmur3_128().hashString("some text, of over sixteen bytes", StandardCharsets.UTF_8), BaseEncoding.base32().encode(new byte[] {1, 2, 3}));
        MutableGraph<Integer> graph = GraphBuilder.directed().build();
        for (int node = 0; node < 5; node++) graph.putEdge(node, (node * 2 + 1) % 5 + 5);
        show(Graphs.hasCycle(graph), Graphs.reachableNodes(graph, 2));

        LoadingCache<Integer, String> cache = CacheBuilder.newBuilder().maximumSize(2).recordStats().build(CacheLoader.from(n -> "#" + n));
        for (int key : new int[] {1, 2, 1, 3, 2}) show(cache.get(key));
        show(cache.stats().hitCount(), cache.stats().evictionCount());
        ListeningExecutorService pool = MoreExecutors.listeningDecorator(Executors.newFixedThreadPool(2));
        show(Futures.allAsList(pool.submit(() -> 1), Futures.transform(pool.submit(() -> 2), n -> n * 5, pool)).get());
        pool.shutdown();
        attempt(() -> ImmutableMap.of(1, 2, 1, 3));
    }
}
