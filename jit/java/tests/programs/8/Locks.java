import static support.Show.*;

import java.util.*;

/** The old collections and StringBuffer hold their lock in every method, and so do their views. */
public class Locks {
    static volatile int finished;

    /** Counts the actions that end while another thread holds the lock. Each has a thread of its own. */
    static void blocked(Object lock, Runnable... actions) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        synchronized (lock) {
            finished = -1;
            for (int i = 0; i < actions.length; i++) {
                int number = i;
                threads.add(new Thread(() -> { actions[number].run(); finished = number; }));
                threads.get(i).start();
            }
            Thread.sleep(100);
            show(lock.getClass().getName(), "let this one pass:", finished);
        }
        for (Thread thread : threads) thread.join();
    }

    static void onView(Object lock, Collection<?> view) throws InterruptedException {
        Set<Object> none = Collections.emptySet();
        blocked(lock, view::size, view::isEmpty, view::toString, view::toArray, () -> view.contains(9),
                () -> view.containsAll(none), () -> view.remove(9), () -> view.removeAll(none),
                () -> view.removeIf(e -> false), () -> view.forEach(e -> { }));
    }

    public static void main(String[] args) throws InterruptedException {
        Hashtable<Integer, Integer> table = new Hashtable<>();
        Map<Integer, Integer> empty = new HashMap<>();
        blocked(table, table::size, table::isEmpty, table::toString, table::hashCode, table::clear, table::clone,
                table::keys, () -> table.containsValue(1), () -> table.equals(empty), () -> table.putAll(empty),
                () -> table.getOrDefault(1, 1), () -> table.merge(1, 1, (a, b) -> a), () -> table.remove(1, 1),
                () -> table.replaceAll((k, v) -> v), () -> table.forEach((k, v) -> { }), () -> table.putIfAbsent(2, 2));
        onView(table, table.keySet());
        onView(table, table.values());
        onView(table, table.entrySet());

        Stack<Integer> stack = new Stack<>();
        stack.addAll(Arrays.asList(1, 2, 3, 4));
        onView(stack, stack.subList(0, 2));
        Iterator<Integer> iterator = stack.iterator();
        blocked(stack, iterator::next, stack.elements()::nextElement, stack::hashCode, stack::iterator, stack::peek,
                stack::listIterator, () -> stack.subList(0, 1), () -> stack.search(1));
        onView(stack, stack);
        blocked(stack, stack::pop, stack::trimToSize, () -> stack.replaceAll(e -> e), () -> stack.sort(null),
                () -> stack.addAll(0, empty.keySet()), () -> stack.retainAll(stack), () -> stack.equals(empty));

        StringBuffer text = new StringBuffer("abc");
        blocked(text, text::length, text::toString, text::reverse, () -> text.indexOf("a"), () -> text.append(1.5),
                () -> text.lastIndexOf("a"), () -> text.subSequence(0, 1), () -> text.insert(0, true),
                () -> text.getChars(0, 1, new char[1], 0), () -> text.append(empty));
        // This one takes no lock, which shows that the check can fail.
        blocked(text, () -> text.equals(text));
    }
}
