import static support.Show.*;

import java.io.Serializable;
import java.util.function.*;

public class Lambdas {
    interface Marker {}
    interface Source<T> { T get(); }
    interface TextSource extends Source<String> { String get(); }

    static class Base {
        String who() { return "base"; }
    }

    static class Derived extends Base {
        private int calls;

        String who() { return "derived"; }
        private int count() { return ++calls; }
        Supplier<String> above() { return super::who; }
        IntSupplier counter() { return this::count; }
        IntSupplier doubled() { return () -> calls * 2; }
    }

    static long twice(long x) { return 2 * x; }
    static int total(int... xs) { return xs.length; }

    public static void main(String[] args) {
        byte b = -1;
        char c = 'c';
        long l = 1L << 40;
        double d = 0.5;
        Supplier<String> captures = () -> b + " " + c + " " + l + " " + d + " " + args.length;
        Function<Integer, Function<Integer, Integer>> curried = x -> y -> x * 10 + y;
        show(captures.get(), curried.apply(4).apply(2));

        Derived derived = new Derived();
        Function<Base, String> unbound = Base::who;
        Supplier<Base> constructor = Derived::new;
        IntFunction<int[]> arrays = int[]::new;
        show(derived.above().get(), derived.counter().getAsInt(), derived.doubled().getAsInt(), unbound.apply(constructor.get()));

        Function<Integer, Long> widensAndBoxes = Lambdas::twice;
        IntToDoubleFunction widensResult = Lambdas::twice;
        ToLongFunction<Character> unboxes = Lambdas::twice;
        LongConsumer dropsResult = Lambdas::twice;
        IntBinaryOperator varargs = Lambdas::total;
        dropsResult.accept(1);
        show(arrays.apply(3).length, widensAndBoxes.apply(4), widensResult.applyAsDouble(5), unboxes.applyAsLong('a'), varargs.applyAsInt(7, 8));

        Source<String> bridged = (TextSource) () -> "bridged";
        Runnable marked = (Runnable & Marker & Serializable) () -> show("marked");
        marked.run();
        show(bridged.get(), marked instanceof Marker, marked instanceof Serializable, captures instanceof Marker);
        attemptType(() -> ((Function) unbound).apply("wrong type"));
        attemptType(() -> widensAndBoxes.apply(null));
        attemptType(() -> { Supplier<String> bound = ((Base) null)::who; });

        UnaryOperator<Integer> next = x -> x + 1;
        Predicate<String> empty = String::isEmpty;
        BinaryOperator<Integer> sum = Integer::sum;
        IntUnaryOperator square = x -> x * x;
        show(next.andThen(x -> x * 2).apply(3), next.<Integer>compose(x -> x * 2).apply(3), sum.andThen(next).apply(1, 2));
        show(empty.negate().and(s -> s.length() > 1).or(Predicate.isEqual("a")).test("a"), square.andThen(square).applyAsInt(3));
        show(Function.identity().apply("same"), BinaryOperator.<String>maxBy(String::compareTo).apply("a", "b"));
    }
}
