import java.util.function.BooleanSupplier;

/** A pool thread that says when it is stuck, so that {@link Run#settle} need not guess. */
class Worker extends Thread {
    final Run run;
    final int number;
    /** Holds for as long as nothing has happened to end the wait; null while moving. */
    BooleanSupplier stuck;
    boolean onKeepAlive;
    boolean expired;

    Worker(Run run, Runnable body, int number) {
        super(body);
        this.run = run;
        this.number = number;
        setDaemon(true);
        setUncaughtExceptionHandler((thread, error) -> {
            if (error instanceof Job.Panic panic) {
                run.record("uncaught", panic.task, 0);
            } else if (!(error instanceof Run.NoThread)) {
                error.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
            leave();
        });
    }

    static Worker current() {
        return (Worker) Thread.currentThread();
    }

    @Override
    public void run() {
        super.run();
        leave();
    }

    void leave() {
        synchronized (run) {
            run.record("worker-exited", 0, number);
            run.workers.remove(this);
            run.notifyAll();
        }
    }

    @Override
    public void interrupt() {
        synchronized (run) {
            stuck = null;
            super.interrupt();
        }
    }

    boolean isStuck() {
        return stuck != null && stuck.getAsBoolean();
    }

    <T> T rest(BooleanSupplier whileTrue, Wait<T> wait) throws InterruptedException {
        synchronized (run) {
            stuck = isInterrupted() ? null : whileTrue;
            run.notifyAll();
        }
        try {
            return wait.get();
        } finally {
            synchronized (run) {
                stuck = null;
            }
        }
    }

    interface Wait<T> {
        T get() throws InterruptedException;
    }
}
