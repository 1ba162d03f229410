import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * Drives a real ThreadPoolExecutor for `poollab run --on jdk`.
 *
 * <p>It prints "ready", then answers each command line with one line of JSON: the result, the
 * pool once it has settled, and the events since the last answer. Tasks are numbered from 0 as
 * they are introduced. "end" ends the pool and is answered with "ready".
 *
 * <p>The pool, its queue and its policy are the JDK's own. The classes here only watch them, with
 * three exceptions: a step decides when keep-alive runs out, futures carry a priority, and endless
 * recursion in a policy is cut short.
 */
public class ScenarioDriver {
    public static void main(String[] args) throws Exception {
        var in = new BufferedReader(new InputStreamReader(System.in));
        // Even a driver that is stuck in a step must not outlive its parent.
        ProcessHandle.current().parent()
                .ifPresent(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
        Run run = null;
        System.out.println("ready");
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split(" ");
            if (line.equals("end")) {
                if (run != null) run.end();
                run = null;
                System.out.println("ready");
            } else {
                if (words[0].equals("pool")) run = new Run(words);
                System.out.println(run.step(words));
            }
        }
    }
}
