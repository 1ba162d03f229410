//! `ReentrantLock`: the state word counts how many times the owner holds the lock.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use poollab_core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{Deadline, Interrupted, WaitError};

use super::{Aqs, Synchronizer};

/// Who goes next when several threads wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fairness {
    /// A newcomer may overtake. This is much faster, because it need not wait for a wake-up.
    #[default]
    Unfair,
    /// Threads are served in the order in which they came.
    Fair,
}

/// A lock that its owner may take again.
///
/// One thread can hold two guards, so a guard gives only `&T`. Put what changes in a `Cell` or a
/// `RefCell`. The lock does not poison.
///
/// ```
/// use poollab_ctl::locks::ReentrantLock;
/// use std::cell::Cell;
///
/// let visits = ReentrantLock::new(Cell::new(0));
/// let outer = visits.lock();
/// visits.lock().set(1);
/// assert_eq!(outer.get(), 1);
/// ```
pub struct ReentrantLock<T> {
    holds: Holds,
    value: T,
}

// SAFETY: `value` is reached only through a guard, guards stay on their thread, and of the threads
// with guards only the owner runs: the others are inside `Condition::wait`. The state word orders
// one owner's accesses before the next one's, so in effect the value is sent between them.
unsafe impl<T: Send> Sync for ReentrantLock<T> {}

impl<T> ReentrantLock<T> {
    /// An unfair lock around `value`.
    pub fn new(value: T) -> Self {
        Self::with_fairness(value, Fairness::Unfair)
    }

    /// A lock around `value`.
    pub fn with_fairness(value: T, fairness: Fairness) -> Self {
        let holds = Holds {
            aqs: Aqs::new(0),
            owner: AtomicUsize::new(NOBODY),
            fairness,
        };
        Self { holds, value }
    }

    /// Waits for the lock. An interrupt does not end the wait, and its flag stays set.
    #[inline]
    pub fn lock(&self) -> ReentrantLockGuard<'_, T> {
        self.holds.acquire(1);
        self.guard()
    }

    /// Waits for the lock.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted, even when the lock is free.
    #[doc(alias = "lockInterruptibly")]
    #[inline]
    pub fn lock_interruptibly(&self) -> Result<ReentrantLockGuard<'_, T>, Interrupted> {
        self.holds.acquire_interruptibly(1).map(|()| self.guard())
    }

    /// Waits for the lock, but not past `deadline`.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted, even when the lock is free, or if the deadline passes.
    pub fn lock_until(&self, deadline: Deadline) -> Result<ReentrantLockGuard<'_, T>, WaitError> {
        self.holds.acquire_until(1, deadline).map(|()| self.guard())
    }

    /// Takes the lock if it is free or the caller's. It overtakes waiters, even on a fair lock.
    #[doc(alias = "tryLock")]
    pub fn try_lock(&self) -> Option<ReentrantLockGuard<'_, T>> {
        (self.holds.try_acquire(1) || self.holds.try_reenter(1)).then(|| self.guard())
    }

    /// How many times the calling thread holds the lock.
    #[doc(alias = "getHoldCount", alias = "isHeldByCurrentThread")]
    pub fn hold_count(&self) -> u32 {
        if self.holds.is_owner() {
            self.holds.count().unsigned_abs()
        } else {
            0
        }
    }

    /// How many threads wait for the lock.
    #[doc(alias = "getQueueLength")]
    pub fn queue_len(&self) -> usize {
        self.holds.aqs.queue_len()
    }

    fn guard(&self) -> ReentrantLockGuard<'_, T> {
        ReentrantLockGuard {
            lock: self,
            stays_on_its_thread: PhantomData,
        }
    }
}

impl<T: Default> Default for ReentrantLock<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> fmt::Debug for ReentrantLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ReentrantLock")
            .field(&self.holds.aqs)
            .finish()
    }
}

/// One hold on a [`ReentrantLock`], given back when it is dropped.
#[derive(Debug)]
#[must_use = "the lock is released at once if the guard is not kept"]
pub struct ReentrantLockGuard<'a, T> {
    lock: &'a ReentrantLock<T>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl<T> ReentrantLockGuard<'_, T> {
    pub(super) fn holds(&self) -> &Holds {
        &self.lock.holds
    }
}

impl<T> Deref for ReentrantLockGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.lock.value
    }
}

impl<T> Drop for ReentrantLockGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.lock.holds.release(1);
    }
}

const NOBODY: usize = 0;

/// Java's `ReentrantLock.Sync`.
pub(super) struct Holds {
    aqs: Aqs,
    /// ORDERING: Relaxed. A thread only asks whether this is its own id, which nobody else writes,
    /// and it always sees its own writes.
    owner: AtomicUsize,
    fairness: Fairness,
}

impl Holds {
    #[inline]
    pub(super) fn count(&self) -> i32 {
        self.aqs.state().load()
    }

    fn is_owner(&self) -> bool {
        self.owner.load(Relaxed) == thread::with_current(Thread::id)
    }

    fn try_reenter(&self, holds: i32) -> bool {
        if !self.is_owner() {
            return false;
        }
        let count = self.count().checked_add(holds);
        self.aqs.state().store(count.expect("too many holds"));
        true
    }
}

impl Synchronizer for Holds {
    #[inline]
    fn aqs(&self) -> &Aqs {
        &self.aqs
    }

    #[inline]
    fn try_acquire(&self, holds: i32) -> bool {
        let acquired = self.aqs.state().compare_exchange(0, holds).is_ok();
        if acquired {
            self.owner.store(thread::with_current(Thread::id), Relaxed);
        }
        acquired
    }

    #[inline]
    fn try_barge(&self, holds: i32) -> bool {
        let may_overtake = self.fairness == Fairness::Unfair || self.aqs.queue_len() == 0;
        (may_overtake && self.try_acquire(holds)) || self.try_reenter(holds)
    }

    #[inline]
    fn try_release(&self, holds: i32) -> bool {
        let left = self.count() - holds;
        if left == 0 {
            self.owner.store(NOBODY, Relaxed);
        }
        self.aqs.state().store(left);
        left == 0
    }
}
