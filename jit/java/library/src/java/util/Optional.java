package java.util;

import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

public final class Optional<T> {
    private static final Optional<?> EMPTY = new Optional<>(null);

    private final T value;

    private Optional(T value) { this.value = value; }

    public static <T> Optional<T> empty() { return (Optional<T>) EMPTY; }
    public static <T> Optional<T> of(T value) { return new Optional<>(Objects.requireNonNull(value)); }
    public static <T> Optional<T> ofNullable(T value) { return value == null ? empty() : of(value); }

    public boolean isPresent() { return value != null; }
    public boolean isEmpty() { return value == null; }
    public T get() { return orElseThrow(); }
    public T orElse(T other) { return isPresent() ? value : other; }
    public T orElseGet(Supplier<? extends T> other) { return isPresent() ? value : other.get(); }
    public T orElseThrow() { return orElseThrow(() -> new NoSuchElementException("No value present")); }

    public Optional<T> or(Supplier<Optional<T>> other) {
        Objects.requireNonNull(other);
        return isPresent() ? this : Objects.requireNonNull(other.get());
    }

    public Optional<T> filter(Predicate<? super T> keep) {
        Objects.requireNonNull(keep);
        return isEmpty() || keep.test(value) ? this : empty();
    }

    public <U> Optional<U> map(Function<? super T, U> change) {
        Objects.requireNonNull(change);
        return isEmpty() ? empty() : ofNullable(change.apply(value));
    }

    public boolean equals(Object other) {
        return other instanceof Optional<?> that && Objects.equals(value, that.value);
    }

    public int hashCode() { return Objects.hashCode(value); }
    public String toString() { return isEmpty() ? "Optional.empty" : "Optional[" + value + "]"; }

    public <U> Optional<U> flatMap(Function<? super T, Optional<U>> change) {
        Objects.requireNonNull(change);
        return isEmpty() ? empty() : Objects.requireNonNull(change.apply(value));
    }

    public <X extends Throwable> T orElseThrow(Supplier<? extends X> error) throws X {
        if (isEmpty()) throw error.get();
        return value;
    }

    public void ifPresent(Consumer<? super T> action) {
        if (isPresent()) action.accept(value);
    }

    public void ifPresentOrElse(Consumer<? super T> action, Runnable otherwise) {
        if (isPresent()) action.accept(value);
        else otherwise.run();
    }
}
