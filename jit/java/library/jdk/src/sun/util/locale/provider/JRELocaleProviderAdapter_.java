package sun.util.locale.provider;

import java.util.Set;

public class JRELocaleProviderAdapter_ {
    /** Every locale counts as supported, until its data is read. */
    public Set<String> getLanguageTagSet(String category) { return Set.of(); }
}
