import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * A checksum of the tasks that have run, as in tally.rs: task n adds n + 1 to a padded counter of
 * its thread's. The counter is a field of the thread, which is quicker to reach than a ThreadLocal.
 * Threads that last for one task share a LongAdder instead.
 */
final class Tally {
    private static final int MIDDLE = 16;
    private static final long POLL_NS = 200_000;
    private static final List<AtomicLongArray> COUNTERS = new CopyOnWriteArrayList<>();
    private static final LongAdder OTHERS = new LongAdder();

    static final class Worker extends Thread {
        private final AtomicLongArray counter = enrol();

        Worker(Runnable body) {
            super(body);
        }

        static boolean isBetweenHooks() {
            return ((Worker) currentThread()).counter.getPlain(MIDDLE + 1) != 0;
        }

        /** The mark is kept beside the count, where no other thread's writes disturb it. */
        static void passHook(boolean before) {
            Workloads.check(isBetweenHooks() != before, "the hooks did not alternate");
            ((Worker) currentThread()).counter.setPlain(MIDDLE + 1, before ? 1 : 0);
        }
    }

    static final class ForkJoinWorker extends ForkJoinWorkerThread {
        private final AtomicLongArray counter = enrol();

        ForkJoinWorker(ForkJoinPool pool) {
            super(pool);
        }
    }

    private final long baseline = sum();

    /** Forgets the threads of earlier samples. */
    static void clear() {
        COUNTERS.clear();
    }

    static void record(long number) {
        Thread thread = Thread.currentThread();
        if (thread instanceof Worker worker) {
            add(worker.counter, number + 1);
        } else if (thread instanceof ForkJoinWorker worker) {
            add(worker.counter, number + 1);
        } else {
            OTHERS.add(number + 1);
        }
    }

    /** What the tasks numbered below {@code tasks} add up to. */
    static long checksum(long tasks) {
        return tasks * (tasks + 1) / 2;
    }

    /** If a task is lost this waits for ever, and the sampler kills the JVM. */
    void waitFor(long tasks) {
        while (sum() - baseline < checksum(tasks)) {
            LockSupport.parkNanos(POLL_NS);
        }
        expect(checksum(tasks));
    }

    void expect(long checksum) {
        Workloads.check(sum() - baseline == checksum, "the wrong tasks ran");
    }

    private static void add(AtomicLongArray counter, long amount) {
        counter.setRelease(MIDDLE, counter.getPlain(MIDDLE) + amount);
    }

    private static AtomicLongArray enrol() {
        var counter = new AtomicLongArray(2 * MIDDLE);
        COUNTERS.add(counter);
        return counter;
    }

    private static long sum() {
        long sum = OTHERS.sum();
        for (AtomicLongArray counter : COUNTERS) {
            sum += counter.getAcquire(MIDDLE);
        }
        return sum;
    }
}
