import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/**
 * Answers each line with a line of numbers, until standard input ends. Times are in nanoseconds.
 *
 * <p>The requests are {@code start THREADS}, {@code park THREADS DEPTH} and {@code load
 * virtual|fixed TASKS GAP COMPUTE WAIT CONNECTIONS}.
 */
final class Threads {
    private static volatile long sink;

    public static void main(String[] arguments) throws Exception {
        double stepsPerNano = calibrate();
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            long[] n = Arrays.stream(words).filter(word -> word.matches("\\d+")).mapToLong(Long::parseLong).toArray();
            double[] readings = switch (words[0]) {
                case "start" -> start(n[0]);
                case "park" -> park((int) n[0], (int) n[1]);
                case "load" -> load(executor(words[1]), n[0], n[1], (long) (n[2] * stepsPerNano), n[3], (int) n[4]);
                default -> throw new IllegalArgumentException(line);
            };
            System.out.println(Arrays.stream(readings).mapToObj(Double::toString).collect(Collectors.joining(" ")));
        }
    }

    /** The mean time until a platform thread's start returns, until it runs, and until it is joined. */
    private static double[] start(long threads) throws InterruptedException {
        double[] means = new double[3];
        for (long i = 0; i < threads; i++) {
            long before = System.nanoTime();
            Thread thread = Thread.ofPlatform().start(() -> sink = System.nanoTime());
            long returned = System.nanoTime();
            thread.join();
            long[] times = {returned, sink, System.nanoTime()};
            Arrays.setAll(means, k -> means[k] + (double) (times[k] - before) / threads);
        }
        return means;
    }

    /** The bytes of heap for each virtual thread that waits, so many calls deep. */
    private static double[] park(int threads, int depth) throws InterruptedException {
        var arrived = new CountDownLatch(threads);
        var gate = new Semaphore(0);
        long before = heapInUse();
        try (var executor = executor("virtual")) {
            for (int i = 0; i < threads; i++) {
                executor.execute(() -> sink = descend(depth, arrived, gate));
            }
            arrived.await();
            long gain = heapInUse() - before;
            gate.release(threads);
            return new double[] {(double) gain / threads};
        }
    }

    private static long descend(int depth, CountDownLatch arrived, Semaphore gate) {
        if (depth > 1) {
            return depth ^ descend(depth - 1, arrived, gate);
        }
        arrived.countDown();
        gate.acquireUninterruptibly();
        return 0;
    }

    private static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Elapsed time, processor time, and the most tasks in progress at once. */
    private static double[] load(ExecutorService executor, long tasks, long gap, long steps, long wait, int connections)
            throws InterruptedException {
        var downstream = new Semaphore(connections, true);
        var live = new AtomicInteger();
        var most = new AtomicInteger();
        double cpu = cpuTime();
        long start = System.nanoTime();
        try (executor) {
            for (long i = 0; i < tasks; i++) {
                sleep(start + i * gap - System.nanoTime());
                executor.submit(() -> {
                    most.accumulateAndGet(live.incrementAndGet(), Math::max);
                    compute(steps);
                    downstream.acquire();
                    sleep(wait);
                    downstream.release();
                    return live.decrementAndGet();
                });
            }
        }
        return new double[] {System.nanoTime() - start, cpuTime() - cpu, most.get()};
    }

    private static ExecutorService executor(String kind) {
        return kind.equals("virtual")
                ? Executors.newVirtualThreadPerTaskExecutor()
                : Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    }

    private static void sleep(long nanos) throws InterruptedException {
        if (nanos > 0) {
            Thread.sleep(Duration.ofNanos(nanos));
        }
    }

    private static double cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().map(time -> (double) time.toNanos()).orElse(Double.NaN);
    }

    /** The steps of {@link #compute} in a nanosecond, once it is compiled. */
    private static double calibrate() {
        long steps = 100_000;
        long quickest = Long.MAX_VALUE;
        for (int trial = 0; trial < 500; trial++) {
            long start = System.nanoTime();
            compute(steps);
            quickest = Math.min(quickest, System.nanoTime() - start);
        }
        return (double) steps / quickest;
    }

    private static void compute(long steps) {
        long x = 1;
        for (long step = 0; step < steps; step++) {
            x ^= x << 13;
            x ^= x >>> 7;
            x ^= x << 17;
        }
        sink = x;
    }
}
