package java.util;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.concurrent.ConcurrentMap;
import jdk.internal.util.StaticProperty;
import unbar.Host;
import unbar.Support;

/** Any `DecimalFormat` may print a currency, so making one must need no regular expression and no `Formatter`. */
public final class Currency_ {
    private static ConcurrentMap<String, Currency> instances;

    private Currency_(String code, int fractionDigits, int number) { throw null; }

    private static native int[] readIntArray(DataInputStream data, int count);
    private static native <E> List<E> readSpecialCases(DataInputStream data, int count);
    private static native <E> List<E> readOtherCurrencies(DataInputStream data, int count);

    /** Gives the one instance for that code. */
    public static Currency known(String code, int fractionDigits, int number) {
        instances.putIfAbsent(code, (Currency) (Object) new Currency_(code, fractionDigits, number));
        return instances.get(code);
    }

    private static void initStatic() {
        try {
            DataInputStream data = new DataInputStream(Currency.class.getResourceAsStream("/java/util/currency.data"));
            // A mark and two versions come first.
            data.readFully(new byte[3 * Integer.BYTES]);
            Currency.mainTable = readIntArray(data, 26 * 26);
            Currency.specialCasesList = readSpecialCases(data, data.readInt());
            Currency.otherCurrenciesList = readOtherCurrencies(data, data.readInt());
            refuseChanges(System.getProperty("java.util.currency.data", StaticProperty.javaHome() + "/lib/currency.properties"));
        } catch (IOException cause) {
            throw Support.unsupported("a file of currencies that cannot be read");
        }
    }

    /** The file may be absent, or have only comments. */
    private static void refuseChanges(String path) throws IOException {
        long file = Host.onPath(Host.OPEN, Host.READS, path);
        if (file < 0) return;
        boolean isComment = false;
        for (int next; (next = Host.read(file)) >= 0; ) {
            isComment = next == '#' || next == '!' || isComment && next != '\n' && next != '\r';
            if (!isComment && next > ' ') throw Support.unsupported("the currencies of " + path);
        }
        Host.onHandle(Host.CLOSE, file, 0);
    }
}
