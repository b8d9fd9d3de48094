package java.util;

import java.util.function.IntFunction;
import java.util.function.Predicate;

public interface Collection<E> extends Iterable<E> {
    int size();
    boolean isEmpty();
    boolean contains(Object element);
    boolean containsAll(Collection<?> elements);
    Object[] toArray();
    <T> T[] toArray(T[] array);
    boolean add(E element);
    boolean addAll(Collection<? extends E> elements);
    boolean remove(Object element);
    boolean removeAll(Collection<?> elements);
    boolean retainAll(Collection<?> elements);
    void clear();

    default <T> T[] toArray(IntFunction<T[]> newArray) { return toArray(newArray.apply(0)); }
    default boolean removeIf(Predicate<? super E> unwanted) { return AbstractCollection.removeEach(this, unwanted); }
}
