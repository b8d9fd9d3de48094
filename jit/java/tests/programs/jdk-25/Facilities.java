import static support.Show.*;

import java.security.SecureRandom;
import java.util.Locale;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;

/** Parts of the library that lean on the VM, or on its reflection. */
public class Facilities {
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

    static void scopedValues() {
        ScopedValue.where(USER, "outer").run(() -> {
            show(ScopedValue.where(USER, "inner").call(USER::get), USER.get());
            attempt(() -> ScopedValue.where(USER, "failing").call(() -> { throw new IllegalStateException(USER.get()); }));
            attemptType(() -> Thread.ofPlatform().start(() -> show(USER.isBound())).join());
            show(USER.get());
        });
        show(USER.orElse("nobody"));
    }

    static void threadBuilders() throws InterruptedException {
        INHERITED.set("inherited");
        Runnable task = () -> {
            Thread self = Thread.currentThread();
            show(self.getName(), self.isDaemon(), self.getPriority(), INHERITED.get());
            throw new IllegalStateException("ends");
        };
        var builder = Thread.ofPlatform().name("worker-", 3).uncaughtExceptionHandler((thread, error) -> show(error));
        builder.start(task).join();
        Thread made = builder.daemon().priority(2).inheritInheritableThreadLocals(false).factory().newThread(task);
        made.start();
        made.join();
    }

    @SuppressWarnings("removal")
    public static void main(String[] args) throws Exception {
        scopedValues();
        threadBuilders();
        show(RandomGeneratorFactory.of("L64X128MixRandom").create(42).nextLong(), RandomGenerator.getDefault().nextInt(1));
        show(SecureRandom.getInstanceStrong().nextInt(1), new SecureRandom(new byte[1]).nextInt(1));
        show(Locale.US.getDisplayName(), Locale.GERMANY.getDisplayCountry(Locale.ENGLISH), Locale.FRENCH.getDisplayLanguage());
        System.runFinalization();
    }
}
