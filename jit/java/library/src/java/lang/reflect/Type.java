package java.lang.reflect;

public interface Type {}
