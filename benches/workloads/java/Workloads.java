import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;

/** The workloads of src/workloads, step for step. Change both together. */
public final class Workloads implements BiFunction<String, Runnable, String> {
    private static final long LULL_NS = 1_000_000;
    private static boolean primed;

    @Override
    public String apply(String request, Runnable mark) {
        Stopwatch.mark = mark;
        Tally.clear();
        System.gc();
        Stopwatch.countMemoryFromNow();
        var sample = new FutureTask<>(() -> sample(Job.parse(request)).report());
        new Tally.Worker(sample).start();
        try {
            return sample.get();
        } catch (Exception e) {
            return "failed " + String.valueOf(e.getCause()).replace('\n', ' ');
        }
    }

    private static Stopwatch sample(Job job) throws Exception {
        return switch (job.workload()) {
            case "flood", "scale", "block", "hand-off", "trait-object" -> warm(job, Workloads::flood);
            case "hooks" -> warm(job, Workloads::hooks);
            case "batch" -> warm(job, Workloads::batch);
            case "round-trip" -> warm(job, (pool, sized) -> roundTrip(pool, sized, 0));
            case "wake-up" -> primed(job, Workloads::roundTrip);
            case "sparse" -> primed(job, Workloads::sparse);
            case "nested" -> warm(job, Workloads::nested);
            case "join" -> cold(job, Special::join);
            case "timers" -> warm(job, Special::timers);
            case "chain" -> Special.chain(job);
            case "task-size" -> warm(job, Workloads::taskSize);
            case "blocking" -> warm(job, Workloads::blocking);
            case "sleepers" -> cold(job, Workloads::blocking);
            case "idle" -> cold(job, Workloads::idle);
            case "backlog" -> backlog(job);
            case "large-capture" -> warm(job, Workloads::largeCapture);
            case "large-result" -> warm(job, Workloads::largeResult);
            case "lifecycle" -> lifecycle(job);
            case "invoke-all" -> warm(job, Service::invokeAll);
            case "invoke-any" -> warm(job, Service::invokeAny);
            case "cancel" -> cold(job, Service::cancel);
            case "purge" -> cold(job, Service::purge);
            case "shutdown-now" -> cold(job, Service::shutdownNow);
            case "priority" -> cold(job, Service::priority);
            case "abort", "caller-runs", "discard", "discard-oldest" -> cold(job, Service::saturated);
            default -> throw new IllegalArgumentException("no workload " + job.workload());
        };
    }

    private interface Workload {
        Stopwatch run(ExecutorService pool, Job job) throws Exception;
    }

    private interface Paced {
        Stopwatch run(ExecutorService pool, Job job, long lullNs) throws Exception;
    }

    /** After a failure the pool is left as it is: closing it could hang, and the JVM is killed. */
    private static Stopwatch cold(Job job, Workload workload) throws Exception {
        ExecutorService pool = Pools.start(job);
        Stopwatch sample = workload.run(pool, job);
        pool.close();
        return sample;
    }

    private static Stopwatch warm(Job job, Workload workload) throws Exception {
        return cold(job, (pool, same) -> {
            workload.run(pool, job.sized(job.warmUp()));
            Stopwatch.countMemoryFromNow();
            return workload.run(pool, job);
        });
    }

    /** A task a millisecond would never get compiled, so the first sample follows a fast run. */
    private static Stopwatch primed(Job job, Paced workload) throws Exception {
        if (!primed) {
            primed = true;
            long end = System.nanoTime() + 10 * LULL_NS * job.operations();
            cold(job, (pool, same) -> {
                for (int pass = 0; pass < 100 && System.nanoTime() < end; pass++) {
                    workload.run(pool, job.sized(200), 0);
                }
                return null;
            });
        }
        return warm(job, (pool, sized) -> workload.run(pool, sized, LULL_NS));
    }

    static void check(boolean holds, String fault) {
        if (!holds) {
            throw new AssertionError(fault);
        }
    }

    static Runnable task(int number) {
        return () -> Tally.record(number);
    }

    static long scatter(long number) {
        return number * 7919 % 60_000;
    }

    private static Stopwatch produce(ExecutorService pool, Job job, IntFunction<Runnable> tasks) {
        var tally = new Tally();
        var barrier = new Phaser(job.producers());
        for (int producer = 1; producer < job.producers(); producer++) {
            int own = producer;
            new Thread(() -> {
                barrier.arriveAndAwaitAdvance();
                barrier.arriveAndAwaitAdvance();
                share(pool, job, own, tasks);
            }).start();
        }
        barrier.arriveAndAwaitAdvance();
        var stopwatch = new Stopwatch();
        barrier.arriveAndAwaitAdvance();
        share(pool, job, 0, tasks);
        tally.waitFor(job.operations());
        return stopwatch.stop(job.operations());
    }

    private static void share(ExecutorService pool, Job job, long producer, IntFunction<Runnable> tasks) {
        int end = (int) (job.operations() * (producer + 1) / job.producers());
        for (int number = (int) (job.operations() * producer / job.producers()); number < end; number++) {
            pool.execute(tasks.apply(number));
        }
    }

    private static Stopwatch flood(ExecutorService pool, Job job) {
        return produce(pool, job, Workloads::task);
    }

    private static Stopwatch hooks(ExecutorService pool, Job job) throws Exception {
        check(pool.submit(Tally.Worker::isBetweenHooks).get(), "the hooks did not run");
        return flood(pool, job);
    }

    private static Stopwatch largeCapture(ExecutorService pool, Job job) {
        return produce(pool, job, number -> {
            byte[] payload = new byte[job.bytes()];
            payload[payload.length - 1] = 1;
            return () -> Tally.record(number * payload[payload.length - 1]);
        });
    }

    private static void work(long steps) {
        long x = steps | 1;
        for (long step = 0; step < steps; step++) {
            x ^= x << 13;
            x ^= x >>> 7;
            x ^= x << 17;
        }
        check(x != 0, "a xorshift never reaches zero");
    }

    private static Stopwatch taskSize(ExecutorService pool, Job job) {
        long trial = 20_000;
        long quickest = Long.MAX_VALUE;
        for (int i = 0; i < 8; i++) {
            long start = System.nanoTime();
            work(trial);
            quickest = Math.min(quickest, System.nanoTime() - start);
        }
        long steps = Math.round((double) trial * job.taskNs() / quickest);
        Stopwatch sample = produce(pool, job, number -> () -> {
            work(steps);
            Tally.record(number);
        });
        int lanes = Math.min(job.workers(), Runtime.getRuntime().availableProcessors());
        sample.ideal = job.taskNs() * Math.ceilDiv(job.operations(), lanes);
        return sample;
    }

    private static Stopwatch blocking(ExecutorService pool, Job job) {
        Duration time = Duration.ofNanos(job.taskNs());
        // A pool's size limits the tasks that sleep at once. A thread per task needs a semaphore.
        boolean pooled = pool instanceof AbstractExecutorService;
        Semaphore limit = pooled || job.workers() >= job.operations() ? null : new Semaphore(job.workers());
        Stopwatch sample = produce(pool, job, number -> {
            if (limit != null) {
                limit.acquireUninterruptibly();
            }
            return () -> {
                try {
                    Thread.sleep(time);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                if (limit != null) {
                    limit.release();
                }
                Tally.record(number);
            };
        });
        sample.ideal = job.taskNs() * Math.ceilDiv(job.operations(), job.workers());
        return sample;
    }

    private static Stopwatch batch(ExecutorService pool, Job job) throws Exception {
        return batchOf(pool, job, number -> () -> number, Integer::longValue);
    }

    private static Stopwatch largeResult(ExecutorService pool, Job job) throws Exception {
        int words = job.bytes() / 8;
        return batchOf(pool, job, number -> () -> {
            long[] result = new long[words];
            Arrays.fill(result, number);
            return result;
        }, result -> result[words - 1]);
    }

    private static <T> Stopwatch batchOf(ExecutorService pool, Job job, IntFunction<Callable<T>> tasks,
            ToLongFunction<T> numberOf) throws Exception {
        var results = new ArrayList<Future<T>>(job.group());
        var stopwatch = new Stopwatch();
        for (int first = 0; first < job.operations(); first += job.group()) {
            int end = Math.min(first + job.group(), job.operations());
            for (int number = first; number < end; number++) {
                results.add(pool.submit(tasks.apply(number)));
            }
            for (int number = first; number < end; number++) {
                check(numberOf.applyAsLong(results.get(number - first).get()) == number, "a wrong result");
            }
            results.clear();
        }
        return stopwatch.stop(job.operations());
    }

    private static Stopwatch roundTrip(ExecutorService pool, Job job, long lullNs) throws Exception {
        long[] times = new long[job.operations()];
        var stopwatch = new Stopwatch();
        for (int number = 0; number < times.length; number++) {
            LockSupport.parkNanos(lullNs);
            int question = number;
            long sent = System.nanoTime();
            int answer = pool.submit(() -> question).get();
            times[number] = System.nanoTime() - sent;
            check(answer == number, "a wrong result");
        }
        stopwatch.stop(times.length).latencies = times;
        return stopwatch;
    }

    private static Stopwatch sparse(ExecutorService pool, Job job, long lullNs) {
        var tally = new Tally();
        var stopwatch = new Stopwatch();
        for (int number = 0; number < job.operations(); number++) {
            pool.execute(task(number));
            LockSupport.parkNanos(lullNs);
        }
        tally.waitFor(job.operations());
        return stopwatch.stop(job.operations());
    }

    private static Stopwatch nested(ExecutorService pool, Job job) {
        var tally = new Tally();
        var stopwatch = new Stopwatch();
        if (pool instanceof ForkJoinPool forkJoin) {
            forkJoin.execute(new Tree(0, job.operations()));
        } else {
            spawnTree(pool, 0, job.operations());
        }
        tally.waitFor(job.operations());
        return stopwatch.stop(job.operations());
    }

    private static void spawnTree(ExecutorService pool, int start, int end) {
        if (start < end) {
            pool.execute(() -> {
                int middle = (start + end) >>> 1;
                spawnTree(pool, start, middle);
                spawnTree(pool, middle + 1, end);
                Tally.record(middle);
            });
        }
    }

    /** The same tree, with no adapter between each task and the ForkJoinPool. */
    private static final class Tree extends RecursiveAction {
        private final int start;
        private final int end;

        Tree(int start, int end) {
            this.start = start;
            this.end = end;
        }

        @Override
        protected void compute() {
            int middle = (start + end) >>> 1;
            if (start < middle) {
                new Tree(start, middle).fork();
            }
            if (middle + 1 < end) {
                new Tree(middle + 1, end).fork();
            }
            Tally.record(middle);
        }
    }

    private static Stopwatch idle(ExecutorService pool, Job job) throws InterruptedException {
        flood(pool, job.sized(200));
        Thread.sleep(10);
        var stopwatch = new Stopwatch();
        Thread.sleep(job.operations());
        return stopwatch.stop(job.operations());
    }

    private static long liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(space -> space.getType() == MemoryType.HEAP)
                .mapToLong(space -> space.getCollectionUsage().getUsed())
                .sum();
    }

    private static Stopwatch backlog(Job job) throws Exception {
        long before = liveBytes();
        return cold(job, (pool, same) -> {
            var gate = Pools.hold(pool, job);
            var tally = new Tally();
            var stopwatch = new Stopwatch();
            for (int number = 0; number < job.operations(); number++) {
                pool.execute(task(number));
            }
            stopwatch.stop(job.operations()).memory = Math.max(0, liveBytes() - before);
            tally.expect(0);
            gate.countDown();
            tally.waitFor(job.operations());
            return stopwatch;
        });
    }

    private static Stopwatch lifecycle(Job job) throws Exception {
        var stopwatch = new Stopwatch();
        for (int i = 0; i < job.operations(); i++) {
            Tally.clear();
            try (ExecutorService pool = Pools.start(job)) {
                var results = new ArrayList<Future<Integer>>();
                for (int number = 0; number < job.workers(); number++) {
                    int question = number;
                    results.add(pool.submit(() -> question));
                }
                for (int number = 0; number < job.workers(); number++) {
                    check(results.get(number).get() == number, "a wrong result");
                }
            }
        }
        return stopwatch.stop(job.operations());
    }
}
