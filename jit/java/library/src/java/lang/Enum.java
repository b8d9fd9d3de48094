package java.lang;

import java.io.Serializable;
import java.lang.constant.Constable;
import java.util.Objects;
import unbar.Native;

public abstract class Enum<E extends Enum<E>> implements Constable, Comparable<E>, Serializable {
    private final String name;
    private final int ordinal;

    protected Enum(String name, int ordinal) {
        this.name = name;
        this.ordinal = ordinal;
    }

    public final String name() { return name; }
    public final int ordinal() { return ordinal; }
    public String toString() { return name; }
    protected final Object clone() throws CloneNotSupportedException { throw new CloneNotSupportedException(); }

    public final int compareTo(E other) {
        if (Native.classId(this) != Native.classId(Objects.requireNonNull(other))
                && getDeclaringClass() != other.getDeclaringClass()) {
            throw new ClassCastException();
        }
        return ordinal - other.ordinal();
    }

    public final Class<E> getDeclaringClass() {
        Class<?> own = getClass();
        return (Class<E>) (own.isEnum() ? own : own.getSuperclass());
    }

    public static <T extends Enum<T>> T valueOf(Class<T> type, String name) {
        Objects.requireNonNull(name, "Name is null");
        if (!type.isEnum()) throw new IllegalArgumentException(type.getName() + " is not an enum class");
        T constant = (T) type.constantNamed(name);
        if (constant != null) return constant;
        throw new IllegalArgumentException("No enum constant " + type.getName().replace('$', '.') + "." + name);
    }
}
