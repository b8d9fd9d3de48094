package java.security;

import java.util.Locale;
import unbar.Support;

public abstract class MessageDigest_ {
    public static MessageDigest getInstance(String algorithm) {
        MessageDigestSpi digest = switch (algorithm.toUpperCase(Locale.ROOT).replace("-", "")) {
            case "MD5" -> new sun.security.provider.MD5();
            case "SHA", "SHA1" -> new sun.security.provider.SHA();
            case "SHA224" -> new sun.security.provider.SHA2$SHA224_();
            case "SHA256" -> new sun.security.provider.SHA2$SHA256_();
            case "SHA384" -> new sun.security.provider.SHA5$SHA384_();
            case "SHA512" -> new sun.security.provider.SHA5$SHA512_();
            default -> throw Support.unsupported("the digest " + algorithm);
        };
        return (MessageDigest) (Object) new MessageDigest$Delegate$CloneableDelegate_(digest, algorithm, null);
    }

    private String getProviderName() { return "SUN"; }
}
