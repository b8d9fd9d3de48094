import static support.Show.*;

import java.util.*;

public class Queues {
    static void shake(Deque<Integer> deque) {
        Random random = new Random(3);
        for (int step = 0; step < 300; step++) {
            switch (random.nextInt(7)) {
                case 0: case 1: deque.push(step); break;
                case 2: case 3: deque.offer(step); break;
                case 4: System.out.print(deque.poll()); break;
                case 5: System.out.print(deque.pollLast()); break;
                default: System.out.print(deque.peekFirst() + "/" + deque.peekLast());
            }
        }
        deque.removeIf(x -> x % 3 == 0);
        for (Iterator<Integer> cursor = deque.descendingIterator(); cursor.hasNext(); ) if (cursor.next() % 5 == 0) cursor.remove();
        show(deque, deque.size(), deque.removeLastOccurrence(deque.element()), deque.contains(deque.getLast()), deque.pop());
        deque.clear();
        attempt(deque::pop);
        attempt(deque::getLast);
        attemptType(() -> deque.add(null));
    }

    public static void main(String[] args) {
        shake(new ArrayDeque<>());
        shake(new LinkedList<>());
        Random random = new Random(4);
        // Ties show the shape of the heap.
        PriorityQueue<Integer> heap = new PriorityQueue<>((a, b) -> a / 10 - b / 10);
        for (int i = 0; i < 150; i++) {
            heap.add(random.nextInt(200));
            if (i % 4 == 0) System.out.print(heap.poll() + " ");
            if (i % 3 == 0) heap.remove(random.nextInt(200));
        }
        show(heap);
        for (Iterator<Integer> cursor = heap.iterator(); cursor.hasNext(); ) {
            int value = cursor.next();
            System.out.print(value + " ");
            if (value % 3 == 0) cursor.remove();
        }
        heap.removeIf(x -> x % 7 == 0);
        show(heap, new PriorityQueue<>(new ArrayList<>(heap)), new PriorityQueue<>(heap).peek());
        while (!heap.isEmpty()) System.out.print(heap.remove() + " ");
        show(heap.peek(), heap.poll());
        attempt(heap::remove);
        attemptType(() -> new PriorityQueue<>().add(new Object()));
    }
}
