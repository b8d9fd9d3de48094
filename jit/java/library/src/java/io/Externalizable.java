package java.io;

public interface Externalizable extends Serializable {}
