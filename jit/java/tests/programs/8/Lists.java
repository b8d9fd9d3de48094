import static support.Show.*;

import java.util.*;

public class Lists {
    static void shake(List<Integer> list) {
        Random random = new Random(7);
        for (int step = 0; step < 200; step++) {
            Integer value = random.nextInt(20);
            int at = random.nextInt(list.size() + 1);
            switch (at == list.size() ? 0 : random.nextInt(6)) {
                case 0: list.add(value); break;
                case 1: case 2: list.add(at, value); break;
                case 3: list.remove(at); break;
                case 4: list.remove(value); break;
                default: list.set(at, value);
            }
        }
        show(list, list.hashCode(), list.indexOf(5), list.lastIndexOf(5), list.contains(99), list.equals(new ArrayList<>(list)));
        for (ListIterator<Integer> cursor = list.listIterator(); cursor.hasNext(); ) {
            int value = cursor.next();
            if (value % 3 == 0) cursor.remove();
            else if (value % 5 == 0) cursor.add(-cursor.nextIndex());
            else cursor.set(value * 2);
        }
        for (Iterator<Integer> cursor = list.iterator(); cursor.hasNext(); ) if (cursor.next() == 4) cursor.remove();
        list.subList(2, 12).subList(1, 4).clear();
        list.addAll(1, Arrays.asList(100, null));
        show(list, list.removeIf(x -> x == null || x < 0), list.removeAll(Arrays.asList(2, 8)), list.toArray(new Integer[0]).length);
        Collections.shuffle(list, random);
        Collections.rotate(list, 3);
        Collections.reverse(list);
        show(list, Collections.max(list), Collections.min(list), Collections.frequency(list, 14));
        list.replaceAll(x -> x + 1);
        Collections.sort(list);
        show(list, Collections.binarySearch(list, 15));
        attemptType(() -> list.get(list.size()));
        attemptType(() -> list.add(-1, 0));
        attemptType(() -> list.iterator().remove());
        attemptType(() -> { for (Integer x : list) list.add(x); });
        list.clear();
        attemptType(() -> list.iterator().next());
    }

    public static void main(String[] args) {
        shake(new ArrayList<>());
        shake(new LinkedList<>());
        shake(new Vector<>());
        attempt(() -> new ArrayList<>().get(0));
        attempt(() -> new LinkedList<>().get(0));
        String[] array = {"bb", "a", "ccc", "aa"};
        List<String> view = Arrays.asList(array);
        view.sort(Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));
        show(array[0], view, Collections.nCopies(2, "x"), Collections.emptyList(), Collections.singletonList(null));
        attempt(() -> view.add("d"));
        attempt(() -> Collections.unmodifiableList(view).set(0, "d"));
        Stack<Integer> stack = new Stack<>();
        for (int i = 0; i < 4; i++) stack.push(i);
        show(stack.pop(), stack.peek(), stack.search(0), stack.empty(), stack, stack.clone(), stack.elements().nextElement());
        stack.setSize(5);
        show(stack, stack.lastElement());
        attempt(() -> new Stack<>().pop());
        show(Optional.of(2).map(x -> x * 2).filter(x -> x > 3), Optional.empty().orElse("else"), Optional.ofNullable(null));
        attempt(() -> Optional.empty().get());
    }
}
