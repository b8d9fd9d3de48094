package java.util.concurrent;

/** A task's exception is thrown as it is. The JDK may wrap it in a copy for the joining thread, by reflection. */
public abstract class ForkJoinTask_ {
    public native boolean isCompletedAbnormally();

    private volatile ForkJoinTask$Aux_ aux;

    // Releases before 25 have the first of these.
    private Throwable getThrowableException() {
        ForkJoinTask$Aux_ failure = aux;
        return failure == null ? null : failure.ex;
    }

    private Throwable getException(boolean wraps) {
        if (!isCompletedAbnormally()) return null;
        Throwable thrown = getThrowableException();
        return thrown == null ? new CancellationException() : wraps ? new ExecutionException(thrown) : thrown;
    }
}
