import java.util.*;

/** Looks up enum constants and the keys of a hash map, many times over. */
public class Lookups {
    enum Key {
        A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, C0, C1, C2, C3, C4, C5, C6, C7,
        C8, C9, D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, E0, E1, E2, E3, E4, E5, E6, E7, E8, E9, F0, F1, F2, F3, F4, F5,
        F6, F7, F8, F9, G0, G1, G2, G3, G4, G5, G6, G7, G8, G9
    }

    public static void main(String[] args) {
        EnumSet<Key> keys = EnumSet.of(Key.A3, Key.G9);
        Map<Object, Object> map = new HashMap<>(Map.of("a", 1));
        int sum = 0;
        for (int i = 0; i < 20_000; i++) {
            for (Key key : keys) sum += Key.valueOf(key.name()).ordinal();
        }
        boolean isSame = map.equals(Collections.emptyMap()) || map.keySet().equals(new HashSet<>(keys));
        System.out.println(sum + " " + isSame);
    }
}
