/** The workload lru-cache.ir, function for function. */
public final class LruCache {
    interface Key {
        int hash();

        boolean matches(Object other);
    }

    static final class LongKey implements Key {
        final long value;

        LongKey(long value) {
            this.value = value;
        }

        @Override
        public int hash() {
            return (int) (value ^ value >>> 32);
        }

        @Override
        public boolean matches(Object other) {
            return other instanceof LongKey that && value == that.value;
        }
    }

    static final class Page {
        final long number;
        final long[] words = new long[4];

        Page(long number) {
            this.number = number;
            words[1] = number * number;
        }

        long word(int index) {
            return words[index];
        }
    }

    static final class Entry {
        final int hash;
        final Key key;
        final Object value;
        Entry chain;
        Entry older;
        Entry newer;

        Entry(int hash, Key key, Object value, Entry chain) {
            this.hash = hash;
            this.key = key;
            this.value = value;
            this.chain = chain;
        }
    }

    static final class Cache {
        Entry[] table = new Entry[16];
        long size;
        final long capacity;
        Entry oldest;
        Entry newest;

        Cache(long capacity) {
            this.capacity = capacity;
        }

        static int hash(Key key) {
            int hash = key.hash();
            return hash ^ hash >>> 16;
        }

        static int bucket(Entry[] table, int hash) {
            return hash & (table.length - 1);
        }

        Entry find(Key key) {
            int hash = hash(key);
            Entry entry = table[bucket(table, hash)];
            while (entry != null && !(entry.hash == hash && key.matches(entry.key))) {
                entry = entry.chain;
            }
            return entry;
        }

        void unlink(Entry entry) {
            Entry older = entry.older;
            Entry newer = entry.newer;
            entry.older = null;
            entry.newer = null;
            if (older == null) {
                oldest = newer;
            } else {
                older.newer = newer;
            }
            if (newer == null) {
                newest = older;
            } else {
                newer.older = older;
            }
        }

        void linkNewest(Entry entry) {
            Entry last = newest;
            newest = entry;
            if (last == null) {
                oldest = entry;
            } else {
                entry.older = last;
                last.newer = entry;
            }
        }

        Object get(Key key) {
            Entry entry = find(key);
            if (entry == null) {
                return null;
            }
            unlink(entry);
            linkNewest(entry);
            return entry.value;
        }

        void grow() {
            Entry[] larger = new Entry[table.length * 2];
            for (Entry entry = oldest; entry != null; entry = entry.newer) {
                int bucket = bucket(larger, entry.hash);
                entry.chain = larger[bucket];
                larger[bucket] = entry;
            }
            table = larger;
        }

        void evict() {
            Entry victim = oldest;
            unlink(victim);
            size--;
            int bucket = bucket(table, victim.hash);
            Entry entry = table[bucket];
            if (entry == victim) {
                table[bucket] = victim.chain;
                return;
            }
            while (entry.chain != victim) {
                entry = entry.chain;
            }
            entry.chain = victim.chain;
        }

        void add(Key key, Object value) {
            int hash = hash(key);
            int bucket = bucket(table, hash);
            Entry entry = new Entry(hash, key, value, table[bucket]);
            table[bucket] = entry;
            linkNewest(entry);
            if (++size > capacity) {
                evict();
            } else if (size > table.length * 3L / 4) {
                grow();
            }
        }
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        long capacity = Math.min(Math.max(size / 8, 1), 20000);
        long keys = capacity * 4;
        Cache cache = new Cache(capacity);
        Random random = new Random(1);
        long hits = 0;
        long sum = 0;
        for (long i = 0; i < size; i++) {
            long number = random.below(random.below(keys) + 1) * 40503;
            Page page = (Page) cache.get(new LongKey(number));
            if (page == null) {
                page = new Page(number);
                cache.add(new LongKey(number), page);
            } else {
                hits++;
            }
            sum = sum * 31 + page.word(1);
        }
        System.out.println("hits " + hits + ", checksum " + sum);
    }
}
