//! Parking until a condition holds, without losing the wake-up.

use std::collections::VecDeque;
use std::mem;

use super::thread::{self, Thread};
use super::{Deadline, Mutex, VolatileUsize};

/// The waiting thread was interrupted. Its flag is now clear.
#[doc(alias = "InterruptedException")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the thread was interrupted")]
pub struct Interrupted;

/// Why a wait ended without what it was waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WaitError {
    /// The deadline passed.
    #[error("the time limit passed")]
    TimedOut,
    /// The waiting thread was interrupted. Its flag is now clear.
    #[error("the thread was interrupted")]
    Interrupted,
}

impl WaitError {
    /// Whether the calling thread may go on waiting.
    ///
    /// # Errors
    ///
    /// If it is interrupted, which clears the flag, or else if `deadline` has passed.
    #[inline]
    pub fn check(deadline: Deadline) -> Result<(), Self> {
        thread::check_interrupt()?;
        if deadline.has_passed() {
            return Err(Self::TimedOut);
        }
        Ok(())
    }
}

impl From<Interrupted> for WaitError {
    fn from(_: Interrupted) -> Self {
        Self::Interrupted
    }
}

/// Threads that wait for a condition, oldest first.
///
/// A waiter joins the list and then checks its condition. A notifier makes the condition true
/// and then checks the list. If the condition is volatile or under a lock, one sees the other.
#[derive(Debug, Default)]
pub struct WaitList {
    /// Mirrors the list, so that notifying nobody costs one load.
    len: VolatileUsize,
    threads: Mutex<VecDeque<Thread>>,
}

impl WaitList {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits until `ready` gives a value. A value wins over an interrupt and over the deadline.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted or `deadline` passes first.
    pub fn wait_for<T>(
        &self,
        deadline: Deadline,
        mut ready: impl FnMut() -> Option<T>,
    ) -> Result<T, WaitError> {
        loop {
            if let Some(value) = ready() {
                return Ok(value);
            }
            WaitError::check(deadline)?;
            self.join();
            let value = ready();
            // GUARD-23: `ready` may itself have parked, on a lock say, and used up the wake-up.
            if value.is_none() && self.has_caller() && !thread::is_interrupted() {
                thread::park_until(deadline);
            }
            let was_notified = self.leave();
            if let Some(value) = value {
                if was_notified {
                    // That wake-up was for something that this thread did not need.
                    self.notify_one();
                }
                return Ok(value);
            }
        }
    }

    /// Waits until `ready` is true. An interrupt does not end the wait, and its flag stays set.
    pub fn wait_uninterruptibly(&self, mut ready: impl FnMut() -> bool) {
        let mut interrupted = false;
        while self
            .wait_for(Deadline::Never, || ready().then_some(()))
            .is_err()
        {
            interrupted = true;
        }
        if interrupted {
            thread::current().interrupt();
        }
    }

    /// Wakes the oldest waiter, if there is one.
    #[inline]
    pub fn notify_one(&self) {
        if self.len.load() > 0 {
            self.wake_oldest();
        }
    }

    #[cold]
    fn wake_oldest(&self) {
        if let Some(thread) = self.edit(VecDeque::pop_front) {
            thread.unpark();
        }
    }

    /// Wakes every waiter.
    pub fn notify_all(&self) {
        if self.len.load() > 0 {
            self.edit(mem::take).iter().for_each(Thread::unpark);
        }
    }

    pub(super) fn join(&self) {
        self.edit(|threads| threads.push_back(thread::current()));
    }

    fn has_caller(&self) -> bool {
        self.threads
            .lock()
            .iter()
            .rev()
            .any(|thread| thread::with_current(|caller| thread == caller))
    }

    /// Takes the caller off the list. Returns whether a notifier had done so already.
    pub(super) fn leave(&self) -> bool {
        let caller = thread::current();
        self.edit(|threads| {
            let place = threads.iter().position(|thread| *thread == caller);
            place.and_then(|place| threads.remove(place)).is_none()
        })
    }

    fn edit<R>(&self, edit: impl FnOnce(&mut VecDeque<Thread>) -> R) -> R {
        let mut threads = self.threads.lock();
        let result = edit(&mut threads);
        self.len.store(threads.len());
        result
    }
}
