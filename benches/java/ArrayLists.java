/** The workload array-list.ir, function for function. */
public final class ArrayLists {
    interface Comparator {
        int compare(Object a, Object b);
    }

    interface Iterator {
        boolean hasNext();

        Object next();
    }

    static final class Record {
        final long id;
        final long score;
        final int group;

        Record(long id, long score, int group) {
            this.id = id;
            this.score = score;
            this.group = group;
        }

        long id() {
            return id;
        }

        long score() {
            return score;
        }

        int group() {
            return group;
        }
    }

    static final class ByScore implements Comparator {
        @Override
        public int compare(Object a, Object b) {
            return Long.compare(((Record) a).score(), ((Record) b).score());
        }
    }

    static final class ByGroup implements Comparator {
        @Override
        public int compare(Object a, Object b) {
            return ((Record) a).group() - ((Record) b).group();
        }
    }

    static final class ArrayList {
        Object[] elements = new Object[10];
        int size;

        int size() {
            return size;
        }

        Object get(int index) {
            if (index < 0 || index >= size) {
                throw new IndexOutOfBoundsException("no such element");
            }
            return elements[index];
        }

        Object[] copyElements(int capacity) {
            Object[] copy = new Object[capacity];
            System.arraycopy(elements, 0, copy, 0, size);
            return copy;
        }

        void add(Object element) {
            if (size == elements.length) {
                elements = copyElements(size + (size >> 1));
            }
            elements[size++] = element;
        }

        Iterator iterator() {
            return new ListIterator(this);
        }

        void sort(Comparator comparator) {
            mergeSort(copyElements(size), elements, 0, size, comparator);
        }
    }

    static final class ListIterator implements Iterator {
        final ArrayList list;
        int position;

        ListIterator(ArrayList list) {
            this.list = list;
        }

        @Override
        public boolean hasNext() {
            return position < list.size();
        }

        @Override
        public Object next() {
            return list.get(position++);
        }
    }

    static void insertionSort(Object[] array, int start, int end, Comparator comparator) {
        for (int i = start + 1; i < end; i++) {
            Object element = array[i];
            int gap = i;
            for (; gap > start; gap--) {
                Object other = array[gap - 1];
                if (comparator.compare(other, element) <= 0) {
                    break;
                }
                array[gap] = other;
            }
            array[gap] = element;
        }
    }

    static void mergeSort(Object[] source, Object[] target, int start, int end, Comparator comparator) {
        if (end - start < 8) {
            insertionSort(target, start, end, comparator);
            return;
        }
        int middle = (start + end) >>> 1;
        mergeSort(target, source, start, middle, comparator);
        mergeSort(target, source, middle, end, comparator);
        int low = start;
        int high = middle;
        int out = start;
        for (; low < middle && high < end; out++) {
            Object a = source[low];
            Object b = source[high];
            if (comparator.compare(a, b) <= 0) {
                target[out] = a;
                low++;
            } else {
                target[out] = b;
                high++;
            }
        }
        if (low < middle) {
            System.arraycopy(source, low, target, out, middle - low);
        } else {
            System.arraycopy(source, high, target, out, end - high);
        }
    }

    static ArrayList randomRecords(Random random, int count) {
        ArrayList list = new ArrayList();
        for (int id = 0; id < count; id++) {
            long score = random.below(1000000);
            int group = (int) random.below(50);
            list.add(new Record(id, score, group));
        }
        return list;
    }

    static long checksum(ArrayList list, long sum) {
        for (Iterator iterator = list.iterator(); iterator.hasNext(); ) {
            sum = sum * 31 + ((Record) iterator.next()).id();
        }
        return sum;
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        Random random = new Random(3);
        long sum = 0;
        while (size > 0) {
            int count = (int) Math.min(size, 20000);
            ArrayList list = randomRecords(random, count);
            list.sort(new ByScore());
            list.sort(new ByGroup());
            sum = checksum(list, sum);
            size -= count;
        }
        System.out.println("checksum " + sum);
    }
}
