import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Calls a program's main again and again, so that one warm JVM can take turns with Unbar.
 *
 * <p>Its arguments are the main class and that class's arguments. Each line of standard input asks
 * for calls until so many nanoseconds have passed. The reply is a line with the number of calls,
 * the nanoseconds that they took, the milliseconds that the JIT compilers took meanwhile, and the
 * length of the last call's output. That output follows.
 */
public final class Repeater {
    public static void main(String[] args) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        PrintStream replies = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, false, StandardCharsets.UTF_8));
        Method main = Class.forName(args[0]).getMethod("main", String[].class);
        main.setAccessible(true);
        CompilationMXBean compilers = ManagementFactory.getCompilationMXBean();

        for (String request; (request = requests.readLine()) != null; ) {
            long wanted = Long.parseLong(request);
            long compiledBefore = compilers.getTotalCompilationTime();
            long calls = 0;
            long elapsed;
            long start = System.nanoTime();
            do {
                output.reset();
                main.invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
                calls++;
                elapsed = System.nanoTime() - start;
            } while (elapsed < wanted);
            long compiling = compilers.getTotalCompilationTime() - compiledBefore;
            replies.println(calls + " " + elapsed + " " + compiling + " " + output.size());
            output.writeTo(replies);
            replies.flush();
        }
    }
}
