import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes every call on, and counts the tasks that have gone in and not yet come out. */
class WatchedQueue extends AbstractQueue<Runnable> implements BlockingQueue<Runnable> {
    final Run run;
    final BlockingQueue<Runnable> inner;
    final AtomicInteger inside = new AtomicInteger();

    WatchedQueue(Run run, BlockingQueue<Runnable> inner) {
        this.run = run;
        this.inner = inner;
    }

    public boolean offer(Runnable task) {
        inside.incrementAndGet();
        boolean taken = inner.offer(task);
        if (!taken) inside.decrementAndGet();
        return taken;
    }

    public Runnable take() throws InterruptedException {
        return out(Worker.current().rest(() -> inside.get() == 0, inner::take));
    }

    /** Times out when `expire` says so, and never by itself. */
    public Runnable poll(long time, TimeUnit unit) throws InterruptedException {
        Worker worker = Worker.current();
        synchronized (run) {
            worker.onKeepAlive = true;
            worker.expired = false;
        }
        try {
            return take();
        } catch (InterruptedException e) {
            synchronized (run) {
                if (worker.expired) return null;
            }
            throw e;
        } finally {
            synchronized (run) {
                worker.onKeepAlive = false;
            }
        }
    }

    public Runnable poll() {
        return out(inner.poll());
    }

    public int drainTo(Collection<? super Runnable> to, int most) {
        int drained = inner.drainTo(to, most);
        inside.addAndGet(-drained);
        return drained;
    }

    public Iterator<Runnable> iterator() {
        Iterator<Runnable> tasks = inner.iterator();
        return new Iterator<>() {
            public boolean hasNext() { return tasks.hasNext(); }
            public Runnable next() { return tasks.next(); }

            public void remove() {
                tasks.remove();
                inside.decrementAndGet();
            }
        };
    }

    Runnable out(Runnable task) {
        if (task != null) inside.decrementAndGet();
        return task;
    }

    public int drainTo(Collection<? super Runnable> to) { return drainTo(to, Integer.MAX_VALUE); }
    public Runnable peek() { return inner.peek(); }
    public int size() { return inner.size(); }
    public int remainingCapacity() { return inner.remainingCapacity(); }
    // A pool never blocks to hand over a task.
    public void put(Runnable task) { throw new UnsupportedOperationException(); }
    public boolean offer(Runnable task, long time, TimeUnit unit) { throw new UnsupportedOperationException(); }
}
