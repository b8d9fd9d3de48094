package java.lang.invoke;

public interface TypeDescriptor {
    interface OfField extends TypeDescriptor {}
}
