import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The workloads of src/workloads/special.rs: fork/join, timers and futures. */
final class Special {
    /** It keeps its result in a field, since a RecursiveTask would box it. */
    private static final class Fib extends RecursiveAction {
        private final int n;
        private long result;

        Fib(int n) {
            this.n = n;
        }

        @Override
        protected void compute() {
            result = fib(n);
        }

        private static long fib(int n) {
            if (n < 2) {
                return n;
            }
            var second = new Fib(n - 2);
            second.fork();
            long first = fib(n - 1);
            // Taking the fork back is quicker than letting join find it.
            if (second.tryUnfork()) {
                return first + fib(n - 2);
            }
            second.join();
            return first + second.result;
        }
    }

    static Stopwatch join(ExecutorService pool, Job job) {
        long[] fibonacci = new long[32];
        fibonacci[1] = 1;
        for (int i = 2; i < fibonacci.length; i++) {
            fibonacci[i] = fibonacci[i - 1] + fibonacci[i - 2];
        }
        int n = 30;
        while (n > 2 && fibonacci[n + 1] - 1 > job.operations()) {
            n--;
        }
        long joins = fibonacci[n + 1] - 1;
        long repeats = Math.max(1, job.operations() / joins);

        var forkJoin = (ForkJoinPool) pool;
        forkJoin.invoke(new Fib(Math.max(0, n - 3)));
        var stopwatch = new Stopwatch();
        for (long i = 0; i < repeats; i++) {
            var root = new Fib(n);
            forkJoin.invoke(root);
            Workloads.check(root.result == fibonacci[n], "fib came out wrong");
        }
        return stopwatch.stop(repeats * joins);
    }

    static Stopwatch timers(ExecutorService pool, Job job) {
        var scheduler = (ScheduledThreadPoolExecutor) pool;
        var pending = new ArrayList<Future<?>>(job.operations());
        var stopwatch = new Stopwatch();
        for (int number = 0; number < job.operations(); number++) {
            pending.add(scheduler.schedule(() -> null, 3_600_000 + Workloads.scatter(number), TimeUnit.MILLISECONDS));
        }
        for (Future<?> timer : pending) {
            Workloads.check(timer.cancel(false), "a timer could not be cancelled");
        }
        stopwatch.stop(job.operations());
        Workloads.check(scheduler.getQueue().isEmpty(), "a cancelled timer stayed in the queue");
        return stopwatch;
    }

    static Stopwatch chain(Job job) {
        var stopwatch = new Stopwatch();
        for (int left = job.operations(); left > 0; left -= 1000) {
            int stages = Math.min(left, 1000);
            var first = new CompletableFuture<Integer>();
            CompletableFuture<Integer> last = first;
            for (int stage = 0; stage < stages; stage++) {
                last = last.thenApply(value -> value + 1);
            }
            first.complete(0);
            Workloads.check(last.join() == stages, "a stage did not run exactly once");
        }
        return stopwatch.stop(job.operations());
    }
}
