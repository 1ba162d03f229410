//! `AbstractQueuedSynchronizer`, in exclusive mode: a state word and a FIFO of parked threads.
//!
//! A [`Synchronizer`] says what the state word means. This module does the waiting.
//!
//! ```text
//!   first ──wakes──▶ [ A ] ◀──prev── [ B ] ◀──prev── [ C ] ◀── tail
//!                      └───next wakes───┘ └──next wakes──┘
//! ```
//!
//! It is a CLH queue. A thread joins with one swap of `tail`, and watches only the node ahead. The
//! thread with no node ahead is *first*, and it alone competes for the state, along with newcomers
//! that have not queued yet. A node leaves `QUEUED` once, for `ACQUIRED` or `CANCELLED`.
//!
//! # Who owns a node
//!
//! Java's nodes point both ways and are reclaimed by the collector. Here a node has two owners: its
//! thread, and whoever is behind it (`tail`, if nobody is). A cancelled node leaves its own
//! predecessor in `prev` for the thread behind to inherit. Forward links hold a thread and not a
//! node, so there are no cycles.
//!
//! # Why no wake-up is lost
//!
//! The danger: a waiter finds the state taken, the holder releases and finds nobody to wake, and
//! the waiter parks. So a waiter puts itself in a [`Signal`] and *then* looks again, while the other
//! side makes its change and *then* looks in the signal. All four accesses are volatile, so at
//! least one side sees the other. Whoever takes a thread out of a signal wakes it or passes it on.

use std::fmt;
use std::sync::Arc;

use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{
    Deadline, Interrupted, MODEL_CHECKED, VolatileI32, VolatileU8, VolatileUsize, WaitError,
};

use super::link::Link;

/// A lock-like thing whose waiting is done by an [`Aqs`]. Java's subclass of the synchronizer.
///
/// ```
/// use poollab_ctl::locks::{Aqs, Synchronizer};
///
/// struct Turnstile(Aqs);
///
/// impl Synchronizer for Turnstile {
///     fn aqs(&self) -> &Aqs {
///         &self.0
///     }
///     fn try_acquire(&self, _: i32) -> bool {
///         self.0.state().compare_exchange(0, 1).is_ok()
///     }
///     fn try_release(&self, _: i32) -> bool {
///         self.0.state().store(0);
///         true
///     }
/// }
///
/// let turnstile = Turnstile(Aqs::new(0));
/// turnstile.acquire(1);
/// assert!(!turnstile.try_acquire(1));
/// turnstile.release(1);
/// assert!(turnstile.try_acquire(1));
/// ```
pub trait Synchronizer {
    /// The state word and the queue.
    fn aqs(&self) -> &Aqs;

    /// Takes the state if it is free. It must not wait or panic.
    #[doc(alias = "tryAcquire")]
    fn try_acquire(&self, amount: i32) -> bool;

    /// Gives the state back, and says whether a waiter might now succeed.
    #[doc(alias = "tryRelease")]
    fn try_release(&self, amount: i32) -> bool;

    /// The attempt that a thread makes before it queues. A fair lock declines if others wait.
    #[doc(alias = "initialTryLock")]
    #[inline]
    fn try_barge(&self, amount: i32) -> bool {
        self.try_acquire(amount)
    }

    /// Waits for the state. An interrupt does not end the wait, and its flag stays set.
    #[inline]
    fn acquire(&self, amount: i32) {
        if !self.try_barge(amount) && !step_aside(|| self.try_barge(amount)) {
            self.aqs().join().wait(|| self.try_acquire(amount));
        }
    }

    /// Waits for the state.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted, even when the state is free.
    #[doc(alias = "acquireInterruptibly")]
    #[inline]
    fn acquire_interruptibly(&self, amount: i32) -> Result<(), Interrupted> {
        self.acquire_until(amount, Deadline::Never)
            .map_err(|_| Interrupted)
    }

    /// Waits for the state, but not past `deadline`.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted, even when the state is free, or if the deadline passes.
    #[doc(alias = "tryAcquireNanos")]
    #[inline]
    fn acquire_until(&self, amount: i32, deadline: Deadline) -> Result<(), WaitError> {
        thread::check_interrupt()?;
        if self.try_barge(amount) || step_aside(|| self.try_barge(amount)) {
            return Ok(());
        }
        let place = self.aqs().join();
        place.wait_until(deadline, || self.try_acquire(amount))
    }

    // ANCHOR: release
    /// Gives the state back, and wakes the first waiter if that frees it.
    #[inline]
    fn release(&self, amount: i32) {
        if self.try_release(amount) {
            self.aqs().first.wake();
        }
    }
    // ANCHOR_END: release
}

/// Tries twice more before queueing, and in between leaves the lock's cache line to its holder.
///
/// Queueing at once usually ends in getting the lock without parking, and two busy threads then
/// pass that line back and forth on every operation. To a checker a retry adds no behaviour.
#[cold]
fn step_aside(try_barge: impl Fn() -> bool) -> bool {
    let after_a_pause = |_| {
        (0..4).for_each(|_| thread::yield_now());
        try_barge()
    };
    !MODEL_CHECKED && (0..2).any(after_a_pause)
}

/// The state word of a [`Synchronizer`], and the threads that wait for it.
#[doc(alias = "AbstractQueuedSynchronizer")]
pub struct Aqs {
    state: VolatileI32,
    /// The thread that the next release wakes. Java's `head.next`, when its status is `WAITING`.
    first: Signal,
    tail: Link<Node>,
    queued: VolatileUsize,
}

impl Aqs {
    /// A synchronizer with no waiters.
    pub fn new(state: i32) -> Self {
        Self {
            state: VolatileI32::new(state),
            first: Signal(Link::new()),
            tail: Link::new(),
            queued: VolatileUsize::new(0),
        }
    }

    /// The state word.
    #[doc(alias = "getState", alias = "setState", alias = "compareAndSetState")]
    #[inline]
    pub fn state(&self) -> &VolatileI32 {
        &self.state
    }

    /// How many threads wait.
    #[doc(alias = "getQueueLength", alias = "hasQueuedThreads")]
    pub fn queue_len(&self) -> usize {
        self.queued.load()
    }

    #[cold]
    fn join(&self) -> Place<'_> {
        let node = Node::for_caller();
        let ahead = self.enqueue(&node);
        Place::new(self, node, ahead)
    }

    /// Appends `node`, and returns the node ahead of it.
    pub(super) fn enqueue(&self, node: &Arc<Node>) -> Option<Arc<Node>> {
        self.queued.fetch_add(1);
        self.tail.swap(Some(Arc::clone(node)))
    }

    /// Arranges to wake `node`'s thread when it has something to do. Returns `false` if `ahead` has
    /// just left the queue, so that it has something to do already.
    pub(super) fn request_signal(&self, node: &Node, ahead: Option<&Node>) -> bool {
        let signal = ahead.map_or(&self.first, |ahead| &ahead.next);
        signal.set(Arc::clone(&node.waiter));
        ahead.is_none_or(|ahead| ahead.status.load() == QUEUED)
    }
}

impl fmt::Debug for Aqs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Aqs")
            .field("state", &self.state.load())
            .field("queued", &self.queue_len())
            .finish()
    }
}

/// Holds the one thread that asked to be woken.
struct Signal(Link<Thread>);

impl Signal {
    fn set(&self, thread: Arc<Thread>) {
        let id = thread.id();
        // A request made on another thread's behalf can arrive late, on top of a newer one.
        if let Some(displaced) = self.0.swap(Some(thread))
            && displaced.id() != id
        {
            displaced.unpark();
        }
    }

    #[inline]
    fn wake(&self) {
        if let Some(thread) = self.0.take() {
            thread.unpark();
        }
    }
}

const QUEUED: u8 = 0;
const ACQUIRED: u8 = 1;
const CANCELLED: u8 = 2;

/// One wait by one thread.
pub(super) struct Node {
    pub(super) waiter: Arc<Thread>,
    status: VolatileU8,
    /// The node ahead, while it passes between threads: from a cancelled waiter to the one behind,
    /// or from a condition's signaller to the waiter.
    pub(super) prev: Link<Node>,
    /// The thread behind.
    next: Signal,
}

impl Node {
    pub(super) fn for_caller() -> Arc<Self> {
        Arc::new(Self {
            waiter: Arc::new(thread::current()),
            status: VolatileU8::new(QUEUED),
            prev: Link::new(),
            next: Signal(Link::new()),
        })
    }

    /// The nearest node, from `ahead` forwards, that still waits. Java's `cleanQueue`.
    pub(super) fn still_queued(mut ahead: Option<Arc<Self>>) -> Option<Arc<Self>> {
        while let Some(node) = ahead {
            match node.status.load() {
                QUEUED => return Some(node),
                CANCELLED => ahead = node.prev.take(),
                _ => break,
            }
        }
        None
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // In a loop, because a run of cancelled nodes can be as long as there are threads.
        let mut ahead = self.prev.take();
        while let Some(node) = ahead.and_then(Arc::into_inner) {
            ahead = node.prev.take();
        }
    }
}

/// The calling thread's place in the queue.
pub(super) struct Place<'a> {
    aqs: &'a Aqs,
    node: Arc<Node>,
    ahead: Option<Arc<Node>>,
}

impl<'a> Place<'a> {
    pub(super) fn new(aqs: &'a Aqs, node: Arc<Node>, ahead: Option<Arc<Node>>) -> Self {
        Self { aqs, node, ahead }
    }

    // ANCHOR: wait
    #[cold]
    pub(super) fn wait(mut self, try_acquire: impl Fn() -> bool) {
        while !self.acquire_or_request_signal(&try_acquire) {
            thread::park();
        }
        self.leave_acquired();
    }
    // ANCHOR_END: wait

    #[cold]
    fn wait_until(
        mut self,
        deadline: Deadline,
        try_acquire: impl Fn() -> bool,
    ) -> Result<(), WaitError> {
        while !self.acquire_or_request_signal(&try_acquire) {
            if let Err(why) = WaitError::check(deadline) {
                self.cancel_acquire();
                return Err(why);
            }
            thread::park_until(deadline);
        }
        self.leave_acquired();
        Ok(())
    }

    // ANCHOR: acquire
    /// After `false` it is safe to park.
    fn acquire_or_request_signal(&mut self, try_acquire: &impl Fn() -> bool) -> bool {
        loop {
            self.ahead = Node::still_queued(self.ahead.take());
            let is_first = self.ahead.is_none();
            if is_first && try_acquire() {
                return true;
            }
            if self.aqs.request_signal(&self.node, self.ahead.as_deref()) {
                // GUARD-19: a release since the attempt above found nobody to wake, so look again.
                return is_first && try_acquire();
            }
        }
    }
    // ANCHOR_END: acquire

    fn leave_acquired(self) {
        self.leave(ACQUIRED);
        // The thread behind is first now. It sleeps on until this one releases.
        if let Some(behind) = self.node.next.0.take() {
            self.aqs.first.set(behind);
        }
    }

    fn cancel_acquire(mut self) {
        self.node.prev.swap(self.ahead.take());
        self.leave(CANCELLED);
        // The thread behind must watch another node, or use a wake-up that this one wasted.
        self.node.next.wake();
    }

    fn leave(&self, status: u8) {
        self.aqs.queued.fetch_sub(1);
        self.node.status.store(status);
    }
}
