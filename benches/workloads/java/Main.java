import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Takes samples for the Rust sampler, one line at a time, until standard input ends.
 *
 * <p>A request is a {@link Job}. On each side of a timed stretch we say {@code mark PID} and wait
 * for a line, while the sampler reads our processor time. The answer is {@code failed WHY}, or
 * {@code sample OPERATIONS WALL MEMORY IDEAL LATENCY...} with -1 for a reading we do not have.
 */
public final class Main {
    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));
    private static final String MARK = "mark " + ProcessHandle.current().pid();

    public static void main(String[] arguments) throws Exception {
        Map<String, BiFunction<String, Runnable, String>> copies = new HashMap<>();
        for (String request; (request = INPUT.readLine()) != null; ) {
            String subject = request.substring(0, request.indexOf(' '));
            if (!copies.containsKey(subject)) {
                copies.put(subject, loadWorkloads());
            }
            System.out.println(copies.get(subject).apply(request, Main::mark));
        }
        System.exit(0);
    }

    /**
     * Each subject gets its own copy of the workloads' classes. Every call in them then has one
     * target, which the JIT compiler can inline, as it would in a program with one pool.
     */
    @SuppressWarnings("unchecked")
    private static BiFunction<String, Runnable, String> loadWorkloads() throws Exception {
        URL classes = Main.class.getProtectionDomain().getCodeSource().getLocation();
        var loader = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader());
        Object copy = loader.loadClass("Workloads").getConstructor().newInstance();
        return (BiFunction<String, Runnable, String>) copy;
    }

    private static void mark() {
        System.out.println(MARK);
        try {
            if (INPUT.readLine() == null) {
                System.exit(0);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
