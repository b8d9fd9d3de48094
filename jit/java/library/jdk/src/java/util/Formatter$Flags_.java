package java.util;

/** It only declares what release 17 has. */
class Formatter$Flags_ {
    native int valueOf();
}
