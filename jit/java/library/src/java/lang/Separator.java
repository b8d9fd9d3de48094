package java.lang;

import java.util.ArrayList;
import java.util.function.IntPredicate;
import unbar.Support;

/**
 * The regular expressions that String accepts: a sequence of characters, `\s`, `\d`, `\w`, their negations
 * and `[...]` classes, each with an optional `+`, `*` or `?`.
 */
final class Separator {
    private static final class Term {
        IntPredicate accepts;
        int least = 1;
        int most = 1;
    }

    private final ArrayList<Term> terms = new ArrayList<>();
    private final String regex;
    private int at;

    Separator(String regex) {
        this.regex = regex;
        while (at < regex.length()) {
            Term term = new Term();
            term.accepts = eat('[') ? characterClass() : single("^$.|?*+(){");
            if (eat('?')) {
                term.least = 0;
            } else if (eat('+') || eat('*')) {
                term.least = regex.charAt(at - 1) == '+' ? 1 : 0;
                term.most = Integer.MAX_VALUE;
            }
            terms.add(term);
        }
    }

    private Error refusal() { return Support.unsupported("the regular expression \"" + regex + "\""); }

    private boolean eat(char c) {
        boolean found = at < regex.length() && regex.charAt(at) == c;
        if (found) at++;
        return found;
    }

    private char next(String forbidden) {
        if (at == regex.length()) throw refusal();
        char c = regex.charAt(at++);
        if (forbidden.indexOf(c) >= 0 || Character.isSurrogate(c)) throw refusal();
        return c;
    }

    private static IntPredicate range(char first, char last) { return c -> c >= first && c <= last; }
    private static IntPredicate only(char c) { return range(c, c); }
    private static IntPredicate word() { return range('a', 'z').or(range('A', 'Z')).or(range('0', '9')).or(only('_')); }

    private IntPredicate single(String forbidden) {
        if (!eat('\\')) return only(next(forbidden));
        char c = next("");
        IntPredicate accepts = switch (c) {
            case 's', 'S' -> range('\t', '\r').or(only(' '));
            case 'd', 'D' -> range('0', '9');
            case 'w', 'W' -> word();
            case 'n' -> only('\n');
            case 'r' -> only('\r');
            case 't' -> only('\t');
            default -> {
                if (word().test(c)) throw refusal();
                yield only(c);
            }
        };
        return range('A', 'Z').test(c) ? accepts.negate() : accepts;
    }

    private IntPredicate characterClass() {
        boolean negated = eat('^');
        IntPredicate accepts = c -> false;
        do {
            if (regex.startsWith("&&", at)) throw refusal();
            boolean isRange = !regex.startsWith("\\", at)
                    && regex.startsWith("-", at + 1) && !regex.startsWith("]", at + 2);
            if (isRange) {
                char first = next("[]");
                eat('-');
                char last = next("[\\");
                if (last < first) throw refusal();
                accepts = accepts.or(range(first, last));
            } else {
                accepts = accepts.or(single("[]"));
                if (regex.startsWith("-", at) && !regex.startsWith("]", at + 1)) throw refusal();
            }
        } while (!eat(']'));
        return negated ? accepts.negate() : accepts;
    }

    /** Where the greediest match of the terms from `index` on ends, or -1. If `toEnd`, it must end with the text. */
    private int matchEnd(String text, int from, int index, boolean toEnd) {
        if (index == terms.size()) return toEnd && from < text.length() ? -1 : from;
        Term term = terms.get(index);
        int count = 0;
        for (; count < term.most && from + count < text.length(); count++) {
            char c = text.charAt(from + count);
            if (!term.accepts.test(c)) break;
            if (Character.isSurrogate(c)) throw Support.unsupported("matching a surrogate with \"" + regex + "\"");
        }
        for (; count >= term.least; count--) {
            int end = matchEnd(text, from + count, index + 1, toEnd);
            if (end >= 0) return end;
        }
        return -1;
    }

    /** The text between matches, in at most `limit` parts if that is positive. */
    private ArrayList<String> parts(String text, int limit, boolean skipEmptyFirstMatch) {
        ArrayList<String> parts = new ArrayList<>();
        int partStart = 0;
        for (int from = 0; from <= text.length() && parts.size() + 1 != limit; ) {
            int end = matchEnd(text, from, 0, false);
            if (end > 0 || end == 0 && !skipEmptyFirstMatch) {
                parts.add(text.substring(partStart, from));
                partStart = end;
            }
            from = Math.max(end, from + 1);
        }
        parts.add(text.substring(partStart));
        return parts;
    }

    boolean matches(String text) { return matchEnd(text, 0, 0, true) >= 0; }

    /** `limit` is as for `parts`. */
    String replace(String text, String replacement, int limit) {
        if (replacement.indexOf('$') >= 0 || replacement.indexOf('\\') >= 0) {
            throw Support.unsupported("the replacement \"" + replacement + "\"");
        }
        return String.join(replacement, parts(text, limit, false));
    }

    String[] split(String text, int limit) {
        ArrayList<String> parts = parts(text, limit, true);
        if (limit == 0 && parts.size() > 1) {
            while (!parts.isEmpty() && parts.getLast().isEmpty()) parts.removeLast();
        }
        return parts.toArray(new String[0]);
    }
}
