//! What a pool asks of its queue.

use poollab_core::Capacity;
use poollab_core::sync::{Deadline, Interrupted, WaitError};

/// Names one item in one queue, so that it can be taken back.
///
/// Java finds a queued task by its address. A task stored inline has none, so the queue issues one
/// of these. What the two numbers mean is the queue's own business.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket {
    /// Differs for every item that the queue has accepted.
    pub serial: u64,
    /// Where to look, for a queue that can use the hint.
    pub slot: usize,
}

impl Ticket {
    /// A ticket without a hint.
    pub const fn new(serial: u64) -> Self {
        Self { serial, slot: 0 }
    }
}

/// A wait for room ended without any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the item was not queued: {why}")]
pub struct NotQueued<T> {
    /// The item, handed back.
    pub item: T,
    /// What ended the wait.
    pub why: WaitError,
}

/// A queue that threads can wait on. Implement it for `Task` to give a pool your own.
///
/// A pool relies on these rules:
///
/// - Every accepted item leaves exactly once, by a poll, a removal or a drain.
/// - [`is_empty`](Self::is_empty) is `false` from the moment an offer returns until that item
///   leaves. Use a lock or volatile accesses: the pool pairs this with its own state word.
/// - Waits go through [`poollab_core::sync`] or [`crate::locks`], so that an interrupt ends them.
/// - The queue hands items back and never drops one under its lock.
pub trait BlockingQueue<T>: Send + Sync {
    /// Adds `item` if there is room now. It ignores the interrupt flag.
    ///
    /// # Errors
    ///
    /// Hands `item` back if there is none.
    #[doc(alias = "add")]
    fn offer(&self, item: T) -> Result<Ticket, T>;

    /// Adds `item`, waiting for room.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted or `deadline` passes.
    fn offer_until(&self, item: T, deadline: Deadline) -> Result<Ticket, NotQueued<T>>;

    /// Takes the head, if one is ready now. It ignores the interrupt flag.
    fn poll(&self) -> Option<T>;

    /// Takes the head, waiting for one.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted or `deadline` passes.
    fn poll_until(&self, deadline: Deadline) -> Result<T, WaitError>;

    /// Takes back the item that got `ticket`, unless it has left.
    fn remove(&self, ticket: Ticket) -> Option<T>;

    /// Shows `unwanted` every item, ready or not, in queue order, and takes out those it picks.
    ///
    /// The queue may be locked while `unwanted` runs, so it should look at the item and no more.
    #[doc(alias = "removeIf")]
    fn remove_if(&self, unwanted: &mut dyn FnMut(&T) -> bool) -> Vec<T>;

    /// How many items are queued, ready or not.
    #[doc(alias = "size")]
    fn len(&self) -> usize;

    /// How many items fit.
    fn capacity(&self) -> Capacity;

    /// Whether nothing is queued.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many more items fit, or `None` if there is no bound.
    #[doc(alias = "remainingCapacity")]
    fn remaining_capacity(&self) -> Option<usize> {
        self.capacity().room(self.len())
    }

    /// Takes out every item that is ready, in queue order.
    #[doc(alias = "drainTo")]
    fn drain(&self) -> Vec<T> {
        self.remove_if(&mut |_| true)
    }

    /// Adds `item`, waiting for room without a time limit.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted.
    fn put(&self, item: T) -> Result<Ticket, NotQueued<T>> {
        self.offer_until(item, Deadline::Never)
    }

    /// Takes the head, waiting for one without a time limit.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted.
    fn take(&self) -> Result<T, Interrupted> {
        self.poll_until(Deadline::Never).map_err(|_| Interrupted)
    }

    /// [`poll_until`](Self::poll_until), calling `room_made` as soon as one more offer could
    /// succeed because of it. A pool's workers wait this way, to wake blocked submitters.
    ///
    /// Few queues need their own version. The hand-off queue has room *while* a consumer waits.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted or `deadline` passes.
    #[inline]
    fn poll_as_worker(&self, deadline: Deadline, room_made: &dyn Fn()) -> Result<T, WaitError> {
        self.poll_until(deadline).inspect(|_| room_made())
    }
}
