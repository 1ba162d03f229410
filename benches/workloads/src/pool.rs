//! The adapter through which workloads reach a pool.

use crossbeam_utils::Backoff;

/// A pool, as the workloads see it. Report a rejected task or any other fault by panicking.
pub trait Pool: Send + Sync + Sized + 'static {
    /// Has a worker run `task`. A full pool should wait for room, and never run it on the caller.
    fn execute(&self, task: impl FnOnce() + Send + 'static);

    /// Has a worker run `task`, and returns a way to wait for its result.
    ///
    /// By default the result comes back through a one-shot channel, and the waiter spins a little
    /// before it sleeps.
    fn submit<T: Send + 'static>(
        &self,
        task: impl FnOnce() -> T + Send + 'static,
    ) -> impl FnOnce() -> T {
        let (sender, receiver) = oneshot::channel();
        self.execute(move || drop(sender.send(task())));
        move || receive(receiver)
    }

    /// Ends the pool once it is idle, and if it can, waits until its threads are gone.
    fn stop(self) {}
}

fn receive<T>(receiver: oneshot::Receiver<T>) -> T {
    let backoff = Backoff::new();
    while !receiver.has_message() && !backoff.is_completed() {
        backoff.snooze();
    }
    receiver
        .recv()
        .expect("the pool dropped a task without running it")
}

/// The pool that a workload asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// How many threads should run tasks.
    pub workers: usize,
    /// How many tasks the queue must hold, if it is bounded.
    pub capacity: usize,
}
