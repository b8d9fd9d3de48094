import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A handle may be looked up in a class that is not public, and may hold one. */
public class HiddenHandles {
    static class Node {
        volatile Node next;

        static VarHandle handle() throws ReflectiveOperationException {
            return MethodHandles.lookup().findVarHandle(Node.class, "next", Node.class);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Node first = new Node(), second = new Node();
        VarHandle next = Node.handle(), element = MethodHandles.arrayElementVarHandle(Node[].class);
        show((Node) next.getAndSet(first, second) == null, (Node) next.getAcquire(first) == second);
        show((Node) element.getVolatile(new Node[] {first}, 0) == first);
    }
}
