//! A worker is a thread and a lock. It holds the lock while it runs a task.
//!
//! So whoever can take the lock knows that the worker is idle, and may interrupt it. The lock is
//! not reentrant, or a task that resizes its own pool would take it and interrupt itself.

use poollab_core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use poollab_core::sync::thread::Thread;

use crate::locks::{Aqs, Synchronizer};

// ANCHOR: worker
const NOT_STARTED: i32 = -1;
const UNLOCKED: i32 = 0;
const LOCKED: i32 = 1;

/// Aligned, so that the words written for every task share a cache line with no other worker's.
#[repr(align(128))]
pub(super) struct Worker {
    aqs: Aqs,
    pub(super) thread: Thread,
    /// Its key in the pool's set of workers.
    pub(super) number: u64,
    /// ORDERING: Relaxed. Only the worker writes it, and statistics may lag (STATS-08).
    completed_tasks: AtomicU64,
}

impl Synchronizer for Worker {
    #[inline]
    fn aqs(&self) -> &Aqs {
        &self.aqs
    }

    #[inline]
    fn try_acquire(&self, _: i32) -> bool {
        self.aqs.state().compare_exchange(UNLOCKED, LOCKED).is_ok()
    }

    #[inline]
    fn try_release(&self, _: i32) -> bool {
        self.aqs.state().store(UNLOCKED);
        true
    }
}
// ANCHOR_END: worker

impl Worker {
    pub(super) fn new(thread: Thread, number: u64) -> Self {
        Self {
            // GUARD-05: nobody can take the lock before `run_worker` opens with an unlock, which
            // would erase their hold.
            aqs: Aqs::new(NOT_STARTED),
            thread,
            number,
            completed_tasks: AtomicU64::new(0),
        }
    }

    #[inline]
    pub(super) fn lock(&self) {
        self.acquire(1);
    }

    pub(super) fn try_lock(&self) -> bool {
        self.try_acquire(1)
    }

    #[inline]
    pub(super) fn unlock(&self) {
        self.release(1);
    }

    pub(super) fn is_locked(&self) -> bool {
        self.aqs.state().load() != UNLOCKED
    }

    pub(super) fn interrupt_if_started(&self) {
        if self.aqs.state().load() != NOT_STARTED && !self.thread.is_interrupted() {
            self.thread.interrupt();
        }
    }

    #[inline]
    pub(super) fn count_completed_task(&self) {
        let completed = self.completed_tasks() + 1;
        self.completed_tasks.store(completed, Relaxed);
    }

    #[inline]
    pub(super) fn completed_tasks(&self) -> u64 {
        self.completed_tasks.load(Relaxed)
    }
}
