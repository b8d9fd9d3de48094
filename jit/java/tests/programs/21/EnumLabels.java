import static support.Show.show;

/** Matching an enum's label does not initialise the enum. */
public class EnumLabels {
    sealed interface Token permits Word, Mark, Sign {}
    record Word(String text) implements Token {}

    enum Mark implements Token {
        COMMA {}, STOP;

        static { show("Mark"); }
    }

    enum Sign implements Token {
        STOP;

        static { show("Sign"); }
    }

    static int kind(Token token) {
        return switch (token) {
            case null -> 0;
            case Mark.COMMA -> 1;
            case Mark.STOP -> 2;
            case Sign.STOP -> 3;
            case Word word -> 4;
        };
    }

    public static void main(String[] args) {
        show(kind(null), kind(new Word("a")));
        show(kind(Sign.STOP));
        show(kind(Mark.COMMA), kind(Mark.STOP));
    }
}
