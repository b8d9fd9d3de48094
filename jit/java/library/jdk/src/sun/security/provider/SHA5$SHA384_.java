package sun.security.provider;

import java.security.MessageDigestSpi;

/** It only declares a class whose outer one is not public. */
public final class SHA5$SHA384_ extends MessageDigestSpi {
    protected native void engineUpdate(byte b);
    protected native void engineUpdate(byte[] bytes, int from, int count);
    protected native byte[] engineDigest();
    protected native void engineReset();
}
