import static support.Show.*;

import java.lang.ref.*;
import java.util.*;

public class References {
    static Object kept = new Object();

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        WeakReference<Object> live = new WeakReference<>(kept, queue);
        WeakReference<Object> dead = new WeakReference<>(new int[3], queue);
        SoftReference<Object> soft = new SoftReference<>(new int[3]);
        WeakHashMap<Object, String> map = new WeakHashMap<>();
        map.put(kept, "kept");
        map.put(new Object(), "lost");
        System.gc();
        show(live.get() == kept, dead.get(), soft.get() != null, queue.remove() == dead, queue.poll());
        while (map.size() > 1) Thread.sleep(1);
        show(map.values());

        PhantomReference<Object> phantom = new PhantomReference<>(new Object(), queue);
        System.gc();
        show(phantom.get(), queue.remove(60_000) == phantom, live.refersTo(kept));
        show(live.enqueue(), live.enqueue(), live.get(), queue.poll() == live, queue.remove(1));
    }
}
