import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;

/** Matches bids with offers, in sorted maps of queues. The size is the number of orders. */
public final class OrderBook {
    private static final int ORDERS_IN_A_DAY = 50_000;

    private enum Side { BUY, SELL }

    private static final class Order {
        final Side side;
        final int price;
        int quantity;

        Order(Side side, int price, int quantity) {
            this.side = side;
            this.price = price;
            this.quantity = quantity;
        }
    }

    private final TreeMap<Integer, Deque<Order>> bids = new TreeMap<>(Comparator.reverseOrder());
    private final TreeMap<Integer, Deque<Order>> offers = new TreeMap<>();
    private long turnover;

    public static void main(String[] args) {
        Random random = new Random(7);
        long sum = 0;
        for (long left = Long.parseLong(args[0]); left > 0; left -= ORDERS_IN_A_DAY) {
            OrderBook book = new OrderBook();
            for (long i = Math.min(left, ORDERS_IN_A_DAY); i > 0; i--) {
                Side side = random.below(2) == 0 ? Side.BUY : Side.SELL;
                book.place(new Order(side, 1000 + (int) random.below(200), 1 + (int) random.below(50)));
            }
            sum = sum * 31 + book.turnover + book.bids.size() + book.offers.size();
        }
        System.out.println("checksum " + sum);
    }

    private void place(Order order) {
        boolean buys = order.side == Side.BUY;
        TreeMap<Integer, Deque<Order>> opposite = buys ? offers : bids;
        while (order.quantity > 0 && !opposite.isEmpty()) {
            Map.Entry<Integer, Deque<Order>> best = opposite.firstEntry();
            int price = best.getKey();
            if (buys ? price > order.price : price < order.price) break;
            Order resting = best.getValue().peekFirst();
            int traded = Math.min(order.quantity, resting.quantity);
            turnover += (long) traded * price;
            order.quantity -= traded;
            resting.quantity -= traded;
            if (resting.quantity == 0) best.getValue().removeFirst();
            if (best.getValue().isEmpty()) opposite.remove(price);
        }
        if (order.quantity > 0) {
            (buys ? bids : offers).computeIfAbsent(order.price, price -> new ArrayDeque<>()).addLast(order);
        }
    }
}
