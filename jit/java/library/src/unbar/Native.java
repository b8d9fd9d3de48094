package unbar;

/** What the importer provides. These are the only native methods, and only those that run the code of a class throw. */
public final class Native {
    private Native() {}

    public static native void write(byte[] bytes);
    public static native void writeError(byte[] bytes);
    public static native void exit(int status);
    public static native long argumentCount();
    /** A byte of a word's UTF-8, or -1 past its end. */
    public static native int argument(int word, int index);
    public static native long nanoTime();
    public static native long currentTimeMillis();
    public static native long heapUsed();
    public static native long heapSize();
    public static native long heapLimit();
    public static native long processors();
    public static native void collect();

    public static native int identityHash(Object nonNull);
    public static native Object copy(Object cloneable);
    public static native Object[] newArrayLike(Object[] nonNull, int length);

    // These trap on any error, so a caller checks first.
    public static native void arraycopy(boolean[] source, int from, boolean[] target, int to, int count);
    public static native void arraycopy(byte[] source, int from, byte[] target, int to, int count);
    public static native void arraycopy(char[] source, int from, char[] target, int to, int count);
    public static native void arraycopy(short[] source, int from, short[] target, int to, int count);
    public static native void arraycopy(int[] source, int from, int[] target, int to, int count);
    public static native void arraycopy(long[] source, int from, long[] target, int to, int count);
    public static native void arraycopy(float[] source, int from, float[] target, int to, int count);
    public static native void arraycopy(double[] source, int from, double[] target, int to, int count);
    public static native void arraycopy(Object[] source, int from, Object[] target, int to, int count);

    public static native int floatBits(float value);
    public static native long doubleBits(double value);
    public static native float floatOf(int bits);
    public static native double doubleOf(long bits);
    public static native double sqrt(double x);
    public static native double floor(double x);
    public static native double ceil(double x);
    public static native double nearest(double x);
    public static native float copySign(float x, float sign);
    public static native double copySign(double x, double sign);
    public static native float fma(float x, float y, float z);
    public static native double fma(double x, double y, double z);
    public static native double sin(double x);
    public static native double cos(double x);
    public static native double exp(double x);
    public static native double log(double x);
    public static native double pow(double x, double y);
    public static native int abs(int x);
    public static native long abs(long x);
    public static native float abs(float x);
    public static native double abs(double x);
    public static native int min(int a, int b);
    public static native long min(long a, long b);
    public static native float min(float a, float b);
    public static native double min(double a, double b);
    public static native int max(int a, int b);
    public static native long max(long a, long b);
    public static native float max(float a, float b);
    public static native double max(double a, double b);

    public static native boolean addOverflows(int a, int b);
    public static native boolean addOverflows(long a, long b);
    public static native boolean subtractOverflows(int a, int b);
    public static native boolean subtractOverflows(long a, long b);
    public static native boolean multiplyOverflows(int a, int b);
    public static native boolean multiplyOverflows(long a, long b);
    public static native long multiplyHigh(long a, long b);
    public static native long unsignedMultiplyHigh(long a, long b);
    public static native int leadingZeros(int x);
    public static native long leadingZeros(long x);
    public static native int trailingZeros(int x);
    public static native long trailingZeros(long x);
    public static native int bitCount(int x);
    public static native long bitCount(long x);
    public static native int rotateLeft(int x, int by);
    public static native long rotateLeft(long x, int by);
    public static native int rotateRight(int x, int by);
    public static native long rotateRight(long x, int by);

    /** Runs Support.runThread on a new thread. */
    public static native void spawn(Thread thread);
    public static native void yieldNow();
    public static native boolean holdsLock(Object nonNull);
    public static native void await(Object locked);
    public static native void await(Object locked, long nanoseconds);
    public static native void notify(Object locked);
    public static native void notifyAll(Object locked);
    public static native long threadId();
    public static native int atomicGet(int[] array, int index);
    public static native long atomicGet(long[] array, int index);
    public static native Object atomicGet(Object[] array, int index);
    public static native void atomicSet(int[] array, int index, int value);
    public static native void atomicSet(long[] array, int index, long value);
    public static native void atomicSet(Object[] array, int index, Object value);
    public static native boolean compareAndSet(int[] array, int index, int expected, int value);
    public static native boolean compareAndSet(long[] array, int index, long expected, long value);
    public static native boolean compareAndSet(Object[] array, int index, Object expected, Object value);

    public static native boolean hasThreads();
    public static native void fence(Object object);
    /** Keeps the object alive until here. */
    public static native void keep(Object object);

    // Class ids are dense, and -1 is none. ClassTable reads the table.
    public static native Object[] classes();
    public static native byte[] classTable();
    public static native int classId(Object nonNull);
    /** Traps if only the name of the class is known. */
    public static native void requireClass(int id);
    public static native boolean isInstanceOfMissing(int id, Object object);
    public static native Object[] enumValues(int id);
    /** Gives false unless the importer saw that the class is looked up. */
    public static native boolean initialize(int id);
    /** Gives null unless the program names the class, and it has a constructor with no parameters. */
    public static native Object construct(int id);
    /** Gives null unless the program can have arrays of that type. */
    public static native Object newArray(int arrayType, int length);

    // Atomic accesses to the fields that are looked up by name. A static one ignores the holder.
    public static native int getInt(int field, Object holder);
    public static native long getLong(int field, Object holder);
    public static native Object getReference(int field, Object holder);
    public static native void setField(int field, Object holder, int value);
    public static native void setField(int field, Object holder, long value);
    public static native void setField(int field, Object holder, Object value);
    public static native boolean swapField(int field, Object holder, int expected, int value);
    public static native boolean swapField(int field, Object holder, long expected, long value);
    public static native boolean swapField(int field, Object holder, Object expected, Object value);

    /** Gives what the task throws, or the error that its trap stands for, or null. */
    public static native Throwable attempt(Runnable task);
    /** The IR's `@unbar.system`. */
    public static native long system(int operation, long first, long second, byte[] bytes);
    /** Each resource's name and then its bytes, each after its length. */
    public static native byte[] resources();
    public static native byte[] jdkVersion();
    public static native byte[] jdkHome();

    // The IR's own objects, which have none of Object's methods.
    public static native Object backtrace();
    public static native byte[] trapText(Object trap);
    public static native long frameCount(Object backtrace);
    public static native byte[] frameFunction(Object backtrace, int frame);
    public static native byte[] frameFile(Object backtrace, int frame);
    public static native long frameLine(Object backtrace, int frame);
    public static native Object weak(Object key, Object value, Object owner, Object queue);
    public static native Object weakKey(Object weak);
    public static native Object weakQueue();
    /** Gives the owner of a Weak that has been cleared, or null. */
    public static native Object nextCleared(Object queue);
}
