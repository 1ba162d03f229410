import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Times a stretch of a workload, and holds what was measured. */
final class Stopwatch {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Lets the sampler read our processor time. */
    static Runnable mark;

    private static long allocatedAtStart;

    private final long start;
    private long operations;
    private long wall;

    /** Bytes allocated, garbage included, since none of it is freed before a collection. */
    long memory;
    long ideal = -1;
    long[] latencies = {};

    /** Memory is counted from here, so that it includes a queue filled before the timing starts. */
    static void countMemoryFromNow() {
        allocatedAtStart = THREADS.getTotalThreadAllocatedBytes();
    }

    Stopwatch() {
        mark.run();
        start = System.nanoTime();
    }

    Stopwatch stop(long operations) {
        wall = System.nanoTime() - start;
        mark.run();
        memory = THREADS.getTotalThreadAllocatedBytes() - allocatedAtStart;
        this.operations = operations;
        return this;
    }

    String report() {
        var line = new StringBuilder("sample " + operations + " " + wall + " " + memory + " " + ideal);
        for (long latency : latencies) {
            line.append(' ').append(latency);
        }
        return line.toString();
    }
}
