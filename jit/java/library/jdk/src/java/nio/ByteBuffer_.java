package java.nio;

public abstract class ByteBuffer_ {
    /** There is no memory outside the heap, so this buffer is not direct. */
    public static ByteBuffer allocateDirect(int capacity) { return ByteBuffer.allocate(capacity); }
}
