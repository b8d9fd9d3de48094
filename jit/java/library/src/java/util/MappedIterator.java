package java.util;

import java.util.function.Function;

/** Another iterator's elements, each passed through a function. */
final class MappedIterator<S, E> implements Iterator<E> {
    private final Iterator<S> source;
    private final Function<S, E> change;

    MappedIterator(Iterator<S> source, Function<S, E> change) {
        this.source = source;
        this.change = change;
    }

    public boolean hasNext() { return source.hasNext(); }
    public E next() { return change.apply(source.next()); }
    public void remove() { source.remove(); }
}
