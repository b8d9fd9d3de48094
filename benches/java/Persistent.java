/** The workload persistent.ir, function for function. Where that calls itself last, this loops. */
public final class Persistent {
    static final class Int {
        final long value;

        Int(long value) {
            this.value = value;
        }
    }

    static long unbox(Object object) {
        return ((Int) object).value;
    }

    interface Function {
        Object apply(Object argument);
    }

    interface Predicate {
        boolean holds(Object argument);
    }

    interface Combiner {
        Object combine(Object state, Object element);
    }

    static final class Cons {
        final Object head;
        final Cons tail;

        Cons(Object head, Cons tail) {
            this.head = head;
            this.tail = tail;
        }

        static Cons range(int count, Cons rest) {
            while (count != 0) {
                rest = new Cons(new Int(--count), rest);
            }
            return rest;
        }

        static Cons map(Function function, Cons list) {
            if (list == null) {
                return null;
            }
            Object image = function.apply(list.head);
            Cons rest = map(function, list.tail);
            return new Cons(image, rest);
        }

        static Cons reverseOnto(Cons list, Cons rest) {
            for (; list != null; list = list.tail) {
                rest = new Cons(list.head, rest);
            }
            return rest;
        }

        static Cons filter(Predicate predicate, Cons list) {
            Cons kept = null;
            for (; list != null; list = list.tail) {
                if (predicate.holds(list.head)) {
                    kept = new Cons(list.head, kept);
                }
            }
            return reverseOnto(kept, null);
        }

        static Object fold(Combiner combiner, Object state, Cons list) {
            for (; list != null; list = list.tail) {
                state = combiner.combine(state, list.head);
            }
            return state;
        }
    }

    static final class Map {
        final Map left;
        final long key;
        final Object value;
        final Map right;
        final long height;

        Map(Map left, long key, Object value, Map right) {
            this.left = left;
            this.key = key;
            this.value = value;
            this.right = right;
            height = Math.max(height(left), height(right)) + 1;
        }

        static long height(Map map) {
            return map == null ? 0 : map.height;
        }

        static Map rejoin(Map left, Map source, Map right) {
            return new Map(left, source.key, source.value, right);
        }

        static Map balance(Map left, Map source, Map right) {
            long lean = height(left) - height(right);
            if (lean == 2) {
                Map outer = left.left;
                Map inner = left.right;
                if (height(outer) >= height(inner)) {
                    return rejoin(outer, left, rejoin(inner, source, right));
                }
                return rejoin(rejoin(outer, left, inner.left), inner, rejoin(inner.right, source, right));
            }
            if (lean == -2) {
                Map outer = right.right;
                Map inner = right.left;
                if (height(outer) >= height(inner)) {
                    return rejoin(rejoin(left, source, inner), right, outer);
                }
                return rejoin(rejoin(left, source, inner.left), inner, rejoin(inner.right, right, outer));
            }
            return rejoin(left, source, right);
        }

        static Map add(long key, Object value, Map map) {
            if (map == null) {
                return new Map(null, key, value, null);
            }
            if (key == map.key) {
                return new Map(map.left, key, value, map.right);
            }
            if (key < map.key) {
                return balance(add(key, value, map.left), map, map.right);
            }
            return balance(map.left, map, add(key, value, map.right));
        }

        static Object find(long key, Object otherwise, Map map) {
            while (map != null) {
                if (key == map.key) {
                    return map.value;
                }
                map = key < map.key ? map.left : map.right;
            }
            return otherwise;
        }

        static long checksum(Map map, long sum) {
            for (; map != null; map = map.right) {
                sum = checksum(map.left, sum) * 31 + map.key * unbox(map.value);
            }
            return sum;
        }
    }

    static final class Scramble implements Function {
        final long salt;

        Scramble(long salt) {
            this.salt = salt;
        }

        @Override
        public Object apply(Object argument) {
            return new Int((unbox(argument) * 7919 + salt) % 10007);
        }
    }

    static final class Increment implements Function {
        @Override
        public Object apply(Object argument) {
            return new Int(unbox(argument) + 1);
        }
    }

    static final class Indivisible implements Predicate {
        final long divisor;

        Indivisible(long divisor) {
            this.divisor = divisor;
        }

        @Override
        public boolean holds(Object argument) {
            return unbox(argument) % divisor != 0;
        }
    }

    static final class Tally implements Combiner {
        @Override
        public Object combine(Object state, Object element) {
            Map map = (Map) state;
            long key = unbox(element);
            long count = unbox(Map.find(key, new Int(0), map));
            return Map.add(key, new Int(count + 1), map);
        }
    }

    static final class Sum implements Combiner {
        @Override
        public Object combine(Object state, Object element) {
            return new Int(unbox(state) + unbox(element));
        }
    }

    static Cons numbers(long round) {
        Cons list = Cons.map(new Scramble(round), Cons.range(100, null));
        return Cons.map(new Increment(), Cons.filter(new Indivisible(3), list));
    }

    public static void main(String[] args) {
        Object total = new Int(0);
        Map map = null;
        Map previous = null;
        for (long left = Long.parseLong(args[0]); left > 0; left--) {
            Cons list = numbers(left);
            total = Cons.fold(new Sum(), total, list);
            previous = map;
            map = (Map) Cons.fold(new Tally(), map, list);
        }
        System.out.println("total " + unbox(total) + ", map " + Map.checksum(map, 0)
                + ", previous map " + Map.checksum(previous, 0));
    }
}
