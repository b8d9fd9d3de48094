package java.security;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import unbar.ClassTable;

/** It reads the system's generator, and so needs to be granted `/dev/urandom`. */
public class SecureRandom_ extends java.util.Random {
    public SecureRandom_() { super(0); }
    public SecureRandom_(byte[] seed) { super(0); }

    public static SecureRandom_ getInstanceStrong() { return new SecureRandom_(); }

    public void setSeed(long seed) {}
    public void setSeed(byte[] seed) {}

    public void nextBytes(byte[] bytes) {
        try (InputStream system = new FileInputStream("/dev/urandom")) {
            system.readNBytes(bytes, 0, bytes.length);
        } catch (IOException cause) {
            throw new InternalError(cause);
        }
    }

    protected final int next(int bits) {
        byte[] bytes = new byte[4];
        nextBytes(bytes);
        return ClassTable.number(bytes, 0) >>> 32 - bits;
    }
}
