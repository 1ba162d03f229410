//! The state machine behind a handle.
//!
//! ```text
//! Queued ──► Running ──► Succeeded | Panicked
//!   │  ▲        │ │
//!   │  └────────┘ ├────► Cancelled
//!   │  (periodic) └────► Interrupting ──► Cancelled
//!   └──► Cancelled | Abandoned
//! ```
//!
//! Every step but the last of an interrupt is a compare-and-set, so one ending wins.
//!
//! **I1.** `runner` is written only by the one producer, and only outside Running and
//! Interrupting. It is read only by the canceller that moved Running to Interrupting.

use std::mem::ManuallyDrop;
use std::{fmt, ptr};

use slab::Slab;

use crate::Panic;
use crate::kit::helper;
use crate::sync::atomic::{AtomicU32, Ordering::Relaxed};
use crate::sync::thread::{self, Thread};
use crate::sync::{Backoff, Deadline, Mutex, UnsafeCell, VolatileBool, VolatileU8, WaitError};

/// What a handle reports. It leaves `Pending` once and never changes again.
#[doc(alias = "Future.State")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HandleState {
    /// The task is queued or running.
    Pending,
    /// The task returned a value.
    Succeeded,
    /// The task panicked.
    Panicked,
    /// The handle was cancelled first. The task may still be running.
    Cancelled,
    /// The task was dropped without running.
    Abandoned,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum Phase {
    Queued,
    Running,
    Succeeded,
    Panicked,
    Interrupting,
    Cancelled,
    Abandoned,
}

impl Phase {
    /// In the order of their numbers.
    const ALL: [Self; 7] = [
        Self::Queued,
        Self::Running,
        Self::Succeeded,
        Self::Panicked,
        Self::Interrupting,
        Self::Cancelled,
        Self::Abandoned,
    ];
}

type Listener = Box<dyn FnOnce() + Send>;

/// Identifies a listener, so that a waiter that gives up can take it back.
pub(super) struct ListenerKey(usize);

/// The part of a [`Handle`](super::Handle) that does not depend on the value's type.
///
/// A task and its handle lend the same `Status`, and only that one compares equal to it.
pub struct Status {
    phase: VolatileU8,
    /// Whether anyone ever listened. Most tasks end with no listener, and skip the lock.
    listened: VolatileBool,
    /// ORDERING: Relaxed. The queue that uses it does so under its own lock.
    queue_slot: AtomicU32,
    /// An uncounted copy of the running thread's own reference, which outlives the run.
    runner: UnsafeCell<Option<ManuallyDrop<Thread>>>,
    listeners: Mutex<Option<Box<Slab<Listener>>>>,
}

// SAFETY: I1 orders every access to `runner`. The other fields are `Sync`.
unsafe impl Sync for Status {}

impl Status {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            phase: VolatileU8::new(Phase::Queued as u8),
            listened: VolatileBool::new(false),
            queue_slot: AtomicU32::new(0),
            runner: UnsafeCell::new(None),
            listeners: Mutex::new(None),
        }
    }

    /// Where the task stands.
    #[inline]
    pub fn state(&self) -> HandleState {
        match self.phase() {
            Phase::Queued | Phase::Running => HandleState::Pending,
            Phase::Succeeded => HandleState::Succeeded,
            Phase::Panicked => HandleState::Panicked,
            Phase::Interrupting | Phase::Cancelled => HandleState::Cancelled,
            Phase::Abandoned => HandleState::Abandoned,
        }
    }

    #[inline]
    pub(super) fn is_done(&self) -> bool {
        self.state() != HandleState::Pending
    }

    #[inline]
    fn phase(&self) -> Phase {
        Phase::ALL[usize::from(self.phase.load())]
    }

    #[inline]
    fn step(&self, from: Phase, to: Phase) -> bool {
        self.phase.compare_exchange(from as u8, to as u8).is_ok()
    }

    /// Marks the calling thread as running the task. Returns `false` if it was cancelled.
    ///
    /// # Safety
    ///
    /// The caller is the one producer, and follows each success with `stop_running`, as the same
    /// [`Thread`].
    #[inline]
    pub(super) unsafe fn start_running(&self) -> bool {
        // SAFETY: the copy is never dropped, and is read only before `stop_running` returns (I1).
        let caller = thread::with_current(|thread| ManuallyDrop::new(unsafe { ptr::read(thread) }));
        // SAFETY: by the caller's promise the phase is neither Running nor Interrupting (I1).
        self.runner.with_mut(|cell| unsafe { *cell = Some(caller) });
        self.step(Phase::Queued, Phase::Running)
    }

    // ANCHOR: stop_running
    /// Leaves Running for `next`. Returns `false` if a cancellation came first.
    #[inline]
    pub(super) fn stop_running(&self, next: Phase) -> bool {
        // GUARD-12: by compare-and-set, or this could overwrite a cancellation that has just won.
        let in_time = self.step(Phase::Running, next);
        // GUARD-14: a canceller's interrupt must land before this thread takes its next task.
        while !in_time && self.phase() == Phase::Interrupting {
            thread::yield_now();
        }
        in_time
    }
    // ANCHOR_END: stop_running

    pub(super) fn abandon(&self) {
        if self.step(Phase::Queued, Phase::Abandoned) {
            self.tell_listeners();
        }
    }

    /// Where a queue last put the task, for one that removes it on cancellation. Only a hint.
    #[doc(alias = "heapIndex")]
    #[inline]
    pub fn queue_slot(&self) -> u32 {
        self.queue_slot.load(Relaxed)
    }

    /// Sets [`queue_slot`](Self::queue_slot). Read and write it under the queue's lock.
    #[inline]
    pub fn set_queue_slot(&self, slot: u32) {
        self.queue_slot.store(slot, Relaxed);
    }

    /// Cancels without an interrupt. Returns `false` if it is too late.
    pub(crate) fn cancel_quietly(&self) -> bool {
        self.cancel(Phase::Cancelled)
    }

    /// Cancels, going from Running by way of `if_running`. Returns `false` if it is too late.
    pub(super) fn cancel(&self, if_running: Phase) -> bool {
        loop {
            let (from, to) = match self.phase() {
                Phase::Queued => (Phase::Queued, Phase::Cancelled),
                Phase::Running => (Phase::Running, if_running),
                _ => return false,
            };
            if !self.step(from, to) {
                continue;
            }
            if to == Phase::Interrupting {
                // SAFETY: this thread moved Running to Interrupting (I1).
                let runner = self
                    .runner
                    .with(|runner| unsafe { (*runner).as_deref().cloned() });
                runner.expect("a running task has a runner").interrupt();
                self.phase.store(Phase::Cancelled as u8);
            }
            self.tell_listeners();
            return true;
        }
    }

    /// Has the thread that resolves the handle call `listener`, or returns it if that is past.
    pub(super) fn listen(&self, listener: Listener) -> Result<ListenerKey, Listener> {
        let mut listeners = self.listeners.lock();
        self.listened.store(true);
        // GUARD-21: the resolver writes the phase and then reads `listened`. Reading the phase only
        // now means that one of us sees the other.
        if self.is_done() {
            return Err(listener);
        }
        Ok(ListenerKey(
            listeners.get_or_insert_default().insert(listener),
        ))
    }

    pub(super) fn unlisten(&self, key: ListenerKey) {
        let mut listeners = self.listeners.lock();
        let removed = listeners.as_mut().map(|slab| slab.remove(key.0));
        // A waker is a user's value, and is not dropped under the lock.
        drop(listeners);
        drop(removed);
    }

    #[inline]
    pub(super) fn tell_listeners(&self) {
        if self.listened.load() {
            self.call_listeners();
        }
    }

    #[cold]
    fn call_listeners(&self) {
        let listeners = self.listeners.lock().take().unwrap_or_default();
        // One that panics must not leave the rest waiting.
        let outcomes = listeners.into_iter().map(|(_, call)| Panic::catch(call));
        if let Err(panic) = outcomes.fold(Ok(()), Result::and) {
            panic.resume();
        }
    }

    /// Waits until the handle is resolved.
    #[doc(alias = "awaitDone")]
    pub(super) fn wait(&self, deadline: Deadline) -> Result<(), WaitError> {
        // A task that the waiter ran itself could hold it past a deadline.
        if deadline == Deadline::Never && !self.is_done() && !thread::is_interrupted() {
            helper::run_awaited(self);
        }
        let mut backoff = Backoff::new();
        let mut listening = None;
        let outcome = loop {
            if self.is_done() {
                break Ok(());
            }
            if let Err(error) = WaitError::check(deadline) {
                break Err(error);
            }
            if listening.is_some() {
                self.park_until(deadline);
            } else if !backoff.snooze() {
                let waiter = thread::current();
                match self.listen(Box::new(move || waiter.unpark())) {
                    Ok(key) => listening = Some(key),
                    Err(_) => break Ok(()),
                }
                self.park_until(deadline);
            }
        };
        if let (Err(_), Some(key)) = (outcome, listening) {
            self.unlisten(key);
        }
        outcome
    }

    fn park_until(&self, deadline: Deadline) {
        helper::block(|| {
            // A helper may have run a thread factory, which may have parked and used the wake-up.
            if !self.is_done() && !thread::is_interrupted() {
                thread::park_until(deadline);
            }
        });
    }
}

impl PartialEq for Status {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Status {}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state().fmt(f)
    }
}
