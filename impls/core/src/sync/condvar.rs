//! A condition variable that sees interrupts and manual clocks.

use super::{Deadline, MutexGuard, WaitList, thread};

/// Lets a thread release a [`Mutex`](super::Mutex) and sleep, in one step.
///
/// Notifying costs a system call only if it wakes a thread.
#[derive(Debug, Default)]
pub struct Condvar(WaitList);

impl Condvar {
    /// A condition variable with no waiters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Unlocks, sleeps until a notification, a new interrupt or `deadline`, and locks again.
    ///
    /// It may also return for no reason, so call it in a loop: check the condition first, then
    /// [`WaitError::check`](super::WaitError::check), then wait.
    pub fn wait_until<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        deadline: Deadline,
    ) -> MutexGuard<'a, T> {
        let mutex = guard.mutex;
        self.0.join();
        drop(guard);
        thread::park_until(deadline);
        self.0.leave();
        mutex.lock()
    }

    /// [`wait_until`](Self::wait_until) with no deadline.
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        self.wait_until(guard, Deadline::Never)
    }

    /// Wakes the thread that has waited longest.
    #[inline]
    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    /// Wakes every waiting thread.
    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}
