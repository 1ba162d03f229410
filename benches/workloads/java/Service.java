import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.IntFunction;

/** The workloads of src/workloads/service.rs: the rest of what an ExecutorService does. */
final class Service {
    /** Made once, since filling in a stack trace would be the task's cost and not the pool's. */
    private static final Exception FAILURE = new Exception();

    private static List<Callable<Integer>> group(int first, int end, IntFunction<Callable<Integer>> task) {
        var tasks = new ArrayList<Callable<Integer>>(end - first);
        for (int number = first; number < end; number++) {
            tasks.add(task.apply(number));
        }
        return tasks;
    }

    static Stopwatch invokeAll(ExecutorService pool, Job job) throws Exception {
        var stopwatch = new Stopwatch();
        for (int number = 0; number < job.operations(); ) {
            int end = Math.min(number + job.group(), job.operations());
            for (Future<Integer> result : pool.invokeAll(group(number, end, own -> () -> own))) {
                Workloads.check(result.get() == number++, "a wrong result");
            }
        }
        return stopwatch.stop(job.operations());
    }

    static Stopwatch invokeAny(ExecutorService pool, Job job) throws Exception {
        var stopwatch = new Stopwatch();
        for (int first = 0; first < job.operations(); first += job.group()) {
            int last = Math.min(first + job.group(), job.operations()) - 1;
            int winner = pool.invokeAny(group(first, last + 1, number -> () -> {
                if (number != last) {
                    throw FAILURE;
                }
                return number;
            }));
            Workloads.check(winner == last, "the wrong task won");
        }
        return stopwatch.stop(job.operations());
    }

    private static List<Future<?>> submitAll(ExecutorService pool, Job job) {
        var handles = new ArrayList<Future<?>>(job.operations());
        for (int number = 0; number < job.operations(); number++) {
            handles.add(pool.submit(Workloads.task(number)));
        }
        return handles;
    }

    static Stopwatch cancel(ExecutorService pool, Job job) throws Exception {
        var gate = Pools.hold(pool, job);
        var tally = new Tally();
        List<Future<?>> handles = submitAll(pool, job);
        var stopwatch = new Stopwatch();
        for (Future<?> handle : handles) {
            Workloads.check(handle.cancel(false), "a queued task could not be cancelled");
        }
        gate.countDown();
        pool.close();
        stopwatch.stop(job.operations());
        tally.expect(0);
        return stopwatch;
    }

    static Stopwatch purge(ExecutorService pool, Job job) throws Exception {
        var executor = (ThreadPoolExecutor) pool;
        var gate = Pools.hold(pool, job);
        List<Future<?>> handles = submitAll(pool, job);
        for (int number = 0; number < job.operations(); number += 2) {
            handles.get(number).cancel(false);
        }
        var stopwatch = new Stopwatch();
        executor.purge();
        stopwatch.stop(job.operations());
        Workloads.check(executor.getQueue().size() == job.operations() / 2, "the wrong tasks were purged");
        gate.countDown();
        return stopwatch;
    }

    static Stopwatch shutdownNow(ExecutorService pool, Job job) throws Exception {
        Pools.hold(pool, job);
        for (int number = 0; number < job.operations(); number++) {
            pool.execute(Workloads.task(number));
        }
        var stopwatch = new Stopwatch();
        List<Runnable> unstarted = pool.shutdownNow();
        stopwatch.stop(job.operations());
        Workloads.check(unstarted.size() == job.operations(), "some tasks were not handed back");
        return stopwatch;
    }

    private record Ranked(int number, long priority) implements Runnable, Comparable<Ranked> {
        @Override
        public void run() {
            Tally.record(number);
        }

        @Override
        public int compareTo(Ranked other) {
            return Long.compare(priority, other.priority);
        }
    }

    static Stopwatch priority(ExecutorService pool, Job job) throws Exception {
        var gate = Pools.hold(pool, job);
        var tally = new Tally();
        var stopwatch = new Stopwatch();
        for (int number = 0; number < job.operations(); number++) {
            pool.execute(new Ranked(number, Workloads.scatter(number)));
        }
        gate.countDown();
        tally.waitFor(job.operations());
        return stopwatch.stop(job.operations());
    }

    static Stopwatch saturated(ExecutorService pool, Job job) throws Exception {
        var gate = Pools.hold(pool, job);
        var tally = new Tally();
        int all = job.capacity() + job.operations();
        for (int number = 0; number < job.capacity(); number++) {
            pool.execute(Workloads.task(number));
        }
        int errors = 0;
        var stopwatch = new Stopwatch();
        for (int number = job.capacity(); number < all; number++) {
            try {
                pool.execute(Workloads.task(number));
            } catch (RejectedExecutionException expected) {
                errors++;
            }
        }
        stopwatch.stop(job.operations());
        gate.countDown();
        pool.close();
        Workloads.check(errors == (job.workload().equals("abort") ? job.operations() : 0), "wrong errors");
        tally.expect(switch (job.workload()) {
            case "caller-runs" -> Tally.checksum(all);
            case "discard-oldest" -> Tally.checksum(all) - Tally.checksum(job.operations());
            default -> Tally.checksum(job.capacity());
        });
        return stopwatch;
    }
}
