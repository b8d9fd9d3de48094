package java.util;

import java.io.Serializable;

/** What Collections.unmodifiableSet returns. */
class ReadOnlySet<E> extends ReadOnlyCollection<E> implements Set<E>, Serializable {
    ReadOnlySet(Set<E> set) { super(set); }

    public boolean equals(Object other) { return other == this || source.equals(other); }
    public int hashCode() { return source.hashCode(); }
}
