package java.security;

/** It only declares what `javac` would not let `MessageDigest_` call. */
final class MessageDigest$Delegate$CloneableDelegate_ {
    MessageDigest$Delegate$CloneableDelegate_(MessageDigestSpi digest, String algorithm, Provider provider) {}
}
