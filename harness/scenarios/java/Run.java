import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

/** One pool and its tasks. Its monitor guards all that pool threads and the driver share. */
class Run {
    static final int RECURSION_LIMIT = 200;
    static final String[] STATES = {"RUNNING", "SHUTDOWN", "STOP", "TIDYING", "TERMINATED"};

    final WatchedQueue queue;
    final Pool pool;
    final List<Job> jobs = new ArrayList<>();
    final Set<Worker> workers = new HashSet<>();
    final List<String> events = new ArrayList<>();
    int workersMade;
    volatile String threadStart = "ok";
    volatile boolean ending;
    volatile String answer;
    List<Runnable> returned;

    Run(String[] words) {
        String[] kind = words[3].split(":");
        int capacity = kind.length > 1 ? Integer.parseInt(kind[1]) : Integer.MAX_VALUE;
        queue = new WatchedQueue(this, switch (kind[0]) {
            case "array", "ring" -> new ArrayBlockingQueue<>(capacity);
            case "linked" -> new LinkedBlockingQueue<>(capacity);
            case "handoff" -> new SynchronousQueue<>();
            case "priority" -> new PriorityBlockingQueue<Runnable>(11,
                    Comparator.<Runnable>comparingLong(r -> -(long) Job.of(r).priority)
                            .thenComparingInt(r -> Job.of(r).number));
            default -> throw new IllegalArgumentException(words[3]);
        });
        RejectedExecutionHandler policy = switch (words[4]) {
            case "abort" -> new ThreadPoolExecutor.AbortPolicy();
            case "caller-runs" -> new ThreadPoolExecutor.CallerRunsPolicy();
            case "discard" -> new ThreadPoolExecutor.DiscardPolicy();
            case "discard-oldest" -> new ThreadPoolExecutor.DiscardOldestPolicy();
            default -> throw new IllegalArgumentException(words[4]);
        };
        pool = new Pool(Integer.parseInt(words[1]), Integer.parseInt(words[2]), policy);
        pool.allowCoreThreadTimeOut(Boolean.parseBoolean(words[5]));
    }

    String step(String[] words) throws Exception {
        answer = "ok";
        returned = List.of();
        try {
            carryOut(words);
        } catch (NoThread e) {
            answer = "threw";
        }
        settle();
        return report();
    }

    void carryOut(String[] words) {
        switch (words[0]) {
            case "pool" -> { }
            case "execute" -> new Job(this, words).handOver(false);
            case "submit" -> new Job(this, words).handOver(true);
            case "wait" -> job(words[3]).tell(new Job.Order("wait", new Job(this, words)));
            case "finish", "panic", "close-from" -> job(words[1]).tell(new Job.Order(words[0], null));
            case "cancel" -> answer = job(words[1]).handle.cancel(Boolean.parseBoolean(words[2]))
                    ? "cancelled" : "too-late";
            case "get" -> answer = switch (job(words[1]).handle.state()) {
                case RUNNING -> "pending";
                case SUCCESS -> "value";
                case FAILED -> "panicked";
                case CANCELLED -> "cancelled";
            };
            case "expire" -> expire();
            case "prestart" -> pool.prestartAllCoreThreads();
            case "purge" -> pool.purge();
            case "resize" -> resize(words[1], words[2]);
            case "thread-start" -> threadStart = words[1];
            case "shutdown" -> pool.shutdown();
            case "shutdown-now" -> {
                returned = pool.shutdownNow();
                answer = "returned";
            }
            default -> throw new IllegalArgumentException(words[0]);
        }
    }

    void resize(String coreWord, String maxWord) {
        try {
            if (maxWord.equals("same")) {
                pool.setCorePoolSize(Integer.parseInt(coreWord));
            } else if (coreWord.equals("same")) {
                pool.setMaximumPoolSize(Integer.parseInt(maxWord));
            } else {
                // Java has no call for the pair, so this is what a careful caller would write.
                int core = Integer.parseInt(coreWord), max = Integer.parseInt(maxWord);
                if (core < 0 || max < 1 || core > max) throw new IllegalArgumentException();
                if (max >= pool.getCorePoolSize()) pool.setMaximumPoolSize(max);
                pool.setCorePoolSize(core);
                pool.setMaximumPoolSize(max);
            }
        } catch (IllegalArgumentException e) {
            answer = "invalid";
        }
    }

    synchronized void expire() {
        for (Worker worker : workers) {
            if (worker.onKeepAlive) {
                worker.expired = true;
                worker.interrupt();
            }
        }
    }

    /**
     * Returns once no pool thread can move. Thread states alone cannot show that, since a thread
     * that has been woken still looks parked. So each worker says, before it waits, for how long
     * it will be stuck, and whatever could wake it makes that false first.
     */
    void settle() throws InterruptedException {
        while (true) {
            synchronized (this) {
                while (!workers.stream().allMatch(Worker::isStuck)) wait();
                // A hand-off queue knows of a taker only once the taker has really blocked.
                if (workers.stream().allMatch(w -> w.getState() == Thread.State.WAITING
                        || w.getState() == Thread.State.TIMED_WAITING)) return;
            }
            Thread.yield();
        }
    }

    synchronized String report() throws ReflectiveOperationException {
        Field ctl = ThreadPoolExecutor.class.getDeclaredField("ctl");
        ctl.setAccessible(true);
        String state = STATES[(((AtomicInteger) ctl.get(pool)).get() >> 29) + 1];
        var queued = new ArrayList<>(queue.inner);
        if (queue.inner instanceof PriorityBlockingQueue<Runnable> heap) {
            queued.sort(heap.comparator());
        }
        String report = "{\"answer\":\"" + answer + "\",\"returned\":" + numbers(returned)
                + ",\"state\":\"" + state + "\",\"pool_size\":" + pool.getPoolSize()
                + ",\"largest\":" + pool.getLargestPoolSize()
                + ",\"completed\":" + pool.getCompletedTaskCount()
                + ",\"queued\":" + numbers(queued) + ",\"events\":" + events + "}";
        events.clear();
        return report;
    }

    void end() throws InterruptedException {
        ending = true;
        pool.shutdownNow();
        synchronized (this) {
            while (!workers.isEmpty()) wait();
        }
    }

    synchronized void record(String kind, int task, int worker) {
        events.add("[\"" + kind + "\"," + task + "," + worker + "]");
    }

    Job job(String number) {
        return jobs.get(Integer.parseInt(number));
    }

    static List<Integer> numbers(List<Runnable> tasks) {
        return tasks.stream().map(task -> Job.of(task).number).toList();
    }

    static class NoThread extends OutOfMemoryError { }

    class Pool extends ThreadPoolExecutor {
        Pool(int core, int max, RejectedExecutionHandler policy) {
            super(core, max, 1, TimeUnit.DAYS, queue, Run.this::newThread, (task, pool) -> {
                Job job = Job.of(task);
                // Stands for the StackOverflowError, which could strike inside our bookkeeping.
                if (++job.refusals > RECURSION_LIMIT) throw new StackOverflowError();
                job.discarded = pool.isShutdown() || policy instanceof DiscardPolicy;
                policy.rejectedExecution(task, pool);
            });
        }

        @Override
        @SuppressWarnings("unchecked")
        protected <T> RunnableFuture<T> newTaskFor(Runnable job, T value) {
            return (RunnableFuture<T>) new Job.Handle((Job) job);
        }

        /** Only `close` calls this, and it shrugs off interrupts, so `end` needs a way out. */
        @Override
        public boolean awaitTermination(long time, TimeUnit unit) throws InterruptedException {
            return ending || Worker.current().rest(() -> !isTerminated(),
                    () -> ending || super.awaitTermination(time, unit));
        }
    }

    synchronized Thread newThread(Runnable body) {
        if (!threadStart.equals("ok")) {
            record("start-failed", 0, 0);
            if (threadStart.equals("throw")) throw new NoThread();
            return null;
        }
        // A pool leaves a thread unstarted only if a shutdown races with it, and steps take turns.
        Worker worker = new Worker(this, body, ++workersMade);
        workers.add(worker);
        record("worker-started", 0, worker.number);
        return worker;
    }
}
