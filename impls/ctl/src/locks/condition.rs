//! `ConditionObject`: a second queue of nodes, which a signal moves to the lock's queue.
//!
//! A signalled thread is not woken at once, since the signaller still holds the lock. It wakes when
//! its turn for the lock comes.
//!
//! ```text
//! WAITING ──signal──▶ SIGNALLED ──▶ TRANSFERRED    the signaller queues the node
//!    └──deadline or interrupt──▶ GAVE_UP           the waiter queues it
//! ```
//!
//! One compare-and-set decides between the two, so a signal is never spent on a thread that then
//! reports a time-out.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use poollab_core::sync::{Deadline, VolatileU8, WaitError, thread};

use super::aqs::{Aqs, Node, Place};
use super::{ReentrantLockGuard, Synchronizer};

/// Threads that wait, with the lock released, for something that the lock protects.
///
/// It is not `Sync`: keep it inside its [`ReentrantLock`](super::ReentrantLock), beside the data,
/// and pass its methods that lock's guard. So it cannot be used without the lock.
///
/// ```
/// use poollab_core::sync::{Deadline, thread};
/// use poollab_ctl::locks::{Condition, ReentrantLock};
/// use std::{cell::Cell, sync::Arc};
///
/// #[derive(Default)]
/// struct Door {
///     is_open: Cell<bool>,
///     opened: Condition,
/// }
///
/// let door = Arc::new(ReentrantLock::new(Door::default()));
/// let porter = Arc::clone(&door);
/// thread::spawn(move || {
///     let door = porter.lock();
///     door.is_open.set(true);
///     door.opened.signal(&door);
/// });
///
/// let door = door.lock();
/// while !door.is_open.get() {
///     door.opened.wait(&door, Deadline::Never)?;
/// }
/// # Ok::<(), poollab_core::sync::WaitError>(())
/// ```
#[doc(alias = "ConditionObject", alias = "newCondition")]
#[derive(Default)]
pub struct Condition {
    waiters: RefCell<VecDeque<Arc<ConditionNode>>>,
}

impl Condition {
    /// A condition with no waiters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives up every hold on the lock, waits for a signal, and takes the holds back.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted or `deadline` passes before it is signalled. The lock is held
    /// again then too. An interrupt after the signal only leaves the flag set.
    #[doc(alias = "await", alias = "awaitNanos")]
    pub fn wait<T>(
        &self,
        guard: &ReentrantLockGuard<'_, T>,
        deadline: Deadline,
    ) -> Result<(), WaitError> {
        WaitError::check(deadline)?;
        let (lock, waiter) = (guard.holds(), ConditionNode::for_caller());
        self.waiters.borrow_mut().push_back(Arc::clone(&waiter));
        let holds = lock.count();
        lock.release(holds);

        let outcome = waiter.await_transfer(deadline);
        let ahead = match outcome {
            Ok(()) => waiter.node.prev.take(),
            Err(_) => lock.aqs().enqueue(&waiter.node),
        };
        Place::new(lock.aqs(), Arc::clone(&waiter.node), ahead).wait(|| lock.try_acquire(holds));

        if outcome.is_err() {
            let mut waiters = self.waiters.borrow_mut();
            waiters.retain(|other| !Arc::ptr_eq(other, &waiter));
        }
        outcome
    }

    /// Moves the thread that has waited longest to the lock's queue.
    #[inline]
    pub fn signal<T>(&self, guard: &ReentrantLockGuard<'_, T>) {
        while let Some(waiter) = self.waiters.borrow_mut().pop_front() {
            if waiter.transfer(guard.holds().aqs()) {
                return;
            }
        }
    }

    /// Moves every waiting thread to the lock's queue.
    #[doc(alias = "signalAll")]
    pub fn signal_all<T>(&self, guard: &ReentrantLockGuard<'_, T>) {
        for waiter in self.waiters.take() {
            waiter.transfer(guard.holds().aqs());
        }
    }
}

impl fmt::Debug for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let waiters = self.waiters.borrow().len();
        f.debug_struct("Condition")
            .field("waiters", &waiters)
            .finish()
    }
}

const WAITING: u8 = 0;
const SIGNALLED: u8 = 1;
const TRANSFERRED: u8 = 2;
const GAVE_UP: u8 = 3;

struct ConditionNode {
    node: Arc<Node>,
    status: VolatileU8,
}

impl ConditionNode {
    fn for_caller() -> Arc<Self> {
        Arc::new(Self {
            node: Node::for_caller(),
            status: VolatileU8::new(WAITING),
        })
    }

    /// Parks until a signaller has queued the node, or until the caller gives up.
    fn await_transfer(&self, deadline: Deadline) -> Result<(), WaitError> {
        while self.status.load() == WAITING {
            match WaitError::check(deadline) {
                Ok(()) => thread::park_until(deadline),
                Err(why) if self.status.compare_exchange(WAITING, GAVE_UP).is_ok() => {
                    return Err(why);
                }
                // The signal came first, so the interrupt is left for the next wait.
                Err(WaitError::Interrupted) => thread::current().interrupt(),
                Err(WaitError::TimedOut) => {}
            }
        }
        while self.status.load() != TRANSFERRED {
            thread::park();
        }
        Ok(())
    }

    /// Java's `doSignal`. Returns `false` if the waiter has given up.
    #[cold]
    fn transfer(&self, aqs: &Aqs) -> bool {
        if self.status.compare_exchange(WAITING, SIGNALLED).is_err() {
            return false;
        }
        let ahead = Node::still_queued(aqs.enqueue(&self.node));
        self.node.prev.swap(ahead.clone());
        self.status.store(TRANSFERRED);
        if !aqs.request_signal(&self.node, ahead.as_deref()) {
            self.node.waiter.unpark();
        }
        true
    }
}
