import java.util.concurrent.*;
import java.util.function.BooleanSupplier;

/** One task of the script. On a worker it blocks, and does what steps tell it. */
class Job implements Runnable {
    final Run run;
    final int number;
    final boolean stubborn;
    final int priority;
    final BlockingQueue<Order> orders = new LinkedBlockingQueue<>();
    volatile boolean told;
    /** The thread that is handing this task over, for as long as that call lasts. */
    volatile Thread caller;
    volatile Future<?> handle;
    int refusals;
    boolean discarded;
    boolean ranOnCaller;

    Job(Run run, String[] words) {
        this.run = run;
        number = run.jobs.size();
        stubborn = Boolean.parseBoolean(words[1]);
        priority = Integer.parseInt(words[2]);
        run.jobs.add(this);
    }

    static Job of(Runnable task) {
        return task instanceof Handle handle ? handle.job : (Job) task;
    }

    void handOver(boolean keepHandle) {
        caller = Thread.currentThread();
        try {
            if (keepHandle) handle = run.pool.submit(this);
            else run.pool.execute(this);
            run.answer = ranOnCaller ? "caller-ran" : discarded ? "discarded" : "accepted";
        } catch (RejectedExecutionException e) {
            run.answer = "rejected";
        } catch (Run.NoThread e) {
            run.answer = "threw";
        } catch (StackOverflowError e) {
            run.answer = "overflowed";
        } finally {
            caller = null;
        }
    }

    void tell(Order order) {
        told = true;
        orders.add(order);
    }

    @Override
    public void run() {
        if (Thread.currentThread() == caller) {
            ranOnCaller = true;
            run.record("caller-ran", number, 0);
            return;
        }
        run.record("started", number, Worker.current().number);
        try {
            while (obey(await(() -> !told, orders::take))) { }
        } catch (InterruptedException e) {
            run.record("interrupted", number, 0);
        }
    }

    /** Returns whether the task runs on. */
    boolean obey(Order order) throws InterruptedException {
        told = false;
        if (order.verb.equals("finish")) {
            run.record("finished", number, 0);
            return false;
        }
        if (order.verb.equals("panic")) {
            run.record("panicked", number, 0);
            throw new Panic(number);
        }
        run.record("waits", number, 0);
        if (order.child == null) {
            run.pool.close();
        } else {
            order.child.handOver(true);
            Future<?> result = order.child.handle;
            if (result != null) await(() -> !result.isDone(), () -> outcomeOf(result));
        }
        run.record("resumed", number, 0);
        return true;
    }

    Object outcomeOf(Future<?> result) throws InterruptedException {
        try {
            return result.get();
        } catch (ExecutionException | CancellationException e) {
            return e;
        }
    }

    <T> T await(BooleanSupplier whileTrue, Worker.Wait<T> wait) throws InterruptedException {
        // `end` sets the flag and then interrupts, so either way the task hears of it.
        while (!run.ending) {
            try {
                return Worker.current().rest(whileTrue, wait);
            } catch (InterruptedException e) {
                if (!stubborn) break;
            }
        }
        throw new InterruptedException();
    }

    record Order(String verb, Job child) { }

    static class Panic extends RuntimeException {
        final int task;

        Panic(int task) {
            this.task = task;
        }
    }

    static class Handle extends FutureTask<Object> {
        final Job job;

        Handle(Job job) {
            super(job, null);
            this.job = job;
        }
    }
}
