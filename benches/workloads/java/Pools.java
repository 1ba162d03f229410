import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Builds the subjects. */
final class Pools {
    static ExecutorService start(Job job) {
        return switch (job.subject()) {
            case "jdk/array" -> fixed(job, new ArrayBlockingQueue<>(job.capacity()));
            case "jdk/linked" -> fixed(job, new LinkedBlockingQueue<>(job.capacity()));
            case "jdk/hand-off" -> fixed(job, new SynchronousQueue<>());
            case "jdk/priority" -> fixed(job, new PriorityBlockingQueue<>());
            case "jdk/fork-join" -> new ForkJoinPool(job.workers(), Tally.ForkJoinWorker::new, null, false);
            case "jdk/platform" -> Executors.newThreadPerTaskExecutor(Thread::new);
            case "jdk/virtual" -> Executors.newVirtualThreadPerTaskExecutor();
            case "jdk/scheduled" -> {
                var pool = new ScheduledThreadPoolExecutor(job.workers());
                pool.setRemoveOnCancelPolicy(true);
                yield pool;
            }
            default -> throw new IllegalArgumentException("no subject " + job.subject());
        };
    }

    /** Occupies every worker until the returned latch is counted down, or it is interrupted. */
    static CountDownLatch hold(ExecutorService pool, Job job) throws InterruptedException {
        var arrived = new CountDownLatch(job.workers());
        var gate = new CountDownLatch(1);
        for (int worker = 0; worker < job.workers(); worker++) {
            pool.submit(() -> {
                arrived.countDown();
                gate.await();
                return null;
            });
        }
        arrived.await();
        return gate;
    }

    private static ThreadPoolExecutor fixed(Job job, BlockingQueue<Runnable> queue) {
        int size = job.workers();
        RejectedExecutionHandler policy = switch (job.workload()) {
            case "abort" -> new ThreadPoolExecutor.AbortPolicy();
            case "caller-runs" -> new ThreadPoolExecutor.CallerRunsPolicy();
            case "discard" -> new ThreadPoolExecutor.DiscardPolicy();
            case "discard-oldest" -> new ThreadPoolExecutor.DiscardOldestPolicy();
            default -> Pools::waitForRoom;
        };
        if (!job.workload().equals("hooks")) {
            return new ThreadPoolExecutor(size, size, 0, TimeUnit.SECONDS, queue, Tally.Worker::new, policy);
        }
        return new ThreadPoolExecutor(size, size, 0, TimeUnit.SECONDS, queue, Tally.Worker::new, policy) {
            @Override
            protected void beforeExecute(Thread worker, Runnable task) {
                Tally.Worker.passHook(true);
            }

            @Override
            protected void afterExecute(Runnable task, Throwable failure) {
                Tally.Worker.passHook(false);
            }
        };
    }

    /** The JDK has no policy that blocks. This is the usual way to write one. */
    private static void waitForRoom(Runnable task, ThreadPoolExecutor pool) {
        try {
            pool.getQueue().put(task);
        } catch (InterruptedException e) {
            throw new RejectedExecutionException(e);
        }
    }
}
