package java.math;

import java.util.concurrent.RecursiveTask;

/** Releases from 21 on multiply through these tasks. Forking one would give threads to every program with a `BigInteger`. */
abstract class BigInteger$RecursiveOp_ extends RecursiveTask<BigInteger> {
    protected RecursiveTask<BigInteger> forkOrInvoke() {
        invoke();
        return this;
    }
}
