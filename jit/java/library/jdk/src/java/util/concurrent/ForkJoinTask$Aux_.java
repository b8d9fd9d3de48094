package java.util.concurrent;

/** It only declares the field. */
final class ForkJoinTask$Aux_ {
    Throwable ex;
}
