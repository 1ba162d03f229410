//! The one allocation that a task and its handles share, and the producer that fills it.
//!
//! **I1.** A `Shared` has one `Producer`, and only that touches `body`.
//!
//! **I2.** `outcome` is the producer's until the phase becomes Succeeded or Panicked. After that
//! a panic is only read, and a value belongs to whoever sets `taken`.

use std::ops::ControlFlow;

use super::counted::{AnyBody, Counted};
use super::status::{Phase, Status};
use super::{GetError, Handle, HandleState};
use crate::Panic;
use crate::sync::{UnsafeCell, VolatileBool, VolatileU32};

pub(super) struct Shared<T, B: ?Sized = AnyBody> {
    pub(super) status: Status,
    pub(super) owners: VolatileU32,
    taken: VolatileBool,
    outcome: UnsafeCell<Option<Result<T, Panic>>>,
    body: B,
}

// SAFETY: I2 orders every access to `outcome`. The value moves between threads but is never shared.
unsafe impl<T: Send, B: ?Sized + Sync> Sync for Shared<T, B> {}

struct Body<F>(UnsafeCell<Option<F>>);

// SAFETY: by I1 one thread at a time touches it.
unsafe impl<F: Send> Sync for Body<F> {}

impl<T, B> Shared<T, B> {
    #[inline]
    pub(super) fn new(owners: u32, body: B) -> Self {
        Self {
            status: Status::new(),
            owners: VolatileU32::new(owners),
            taken: VolatileBool::new(false),
            outcome: UnsafeCell::new(None),
            body,
        }
    }
}

impl<T> Shared<T> {
    /// The outcome, or `None` while the task is pending.
    #[inline]
    pub(super) fn take_outcome(&self) -> Option<Result<T, GetError>> {
        let outcome = match self.status.state() {
            HandleState::Pending => return None,
            HandleState::Cancelled => return Some(Err(GetError::Cancelled)),
            HandleState::Abandoned => return Some(Err(GetError::Abandoned)),
            HandleState::Succeeded if self.taken.swap(true) => return Some(Err(GetError::Taken)),
            // SAFETY: this thread set `taken` (I2).
            HandleState::Succeeded => self.outcome.with_mut(|value| unsafe { (*value).take() }),
            // SAFETY: a published panic is only read (I2).
            HandleState::Panicked => self.outcome.with(|panic| match unsafe { &*panic } {
                Some(Err(panic)) => Some(Err(panic.clone())),
                _ => None,
            }),
        };
        let outcome = outcome.expect("an outcome is stored before it is published");
        Some(outcome.map_err(GetError::Panicked))
    }
}

/// The right to resolve a handle. Dropping it unused abandons the handle.
pub(super) struct Producer<T, F>(Counted<T, Body<F>>);

impl<T: Send + 'static, F: Send + 'static> Producer<T, F> {
    #[inline]
    pub(super) fn new(body: Option<F>) -> (Self, Handle<T>) {
        let (for_task, for_handle) = Counted::pair(Body(UnsafeCell::new(body)));
        (Self(for_task), Handle(for_handle))
    }
}

impl<T, F> Producer<T, F> {
    pub(super) fn status(&self) -> &Status {
        &self.0.status
    }

    #[inline]
    pub(super) fn take_body(&mut self) -> Option<F> {
        // SAFETY: I1, and `&mut self` excludes other callers.
        self.0.body.0.with_mut(|body| unsafe { (*body).take() })
    }

    // ANCHOR: run
    /// Runs `step` unless the handle was cancelled. `Continue` means that it is still pending.
    #[inline]
    pub(super) fn run(&mut self, step: impl FnOnce() -> ControlFlow<T>) -> ControlFlow<()> {
        let status = &self.0.status;
        // SAFETY: this is the one producer (I1), and every path below calls `stop_running`.
        if !unsafe { status.start_running() } {
            return ControlFlow::Break(());
        }
        match Panic::catch_counted(step) {
            Ok(ControlFlow::Break(value)) => self.publish(Ok(value), Phase::Succeeded),
            Err(panic) => self.publish(Err(panic), Phase::Panicked),
            Ok(ControlFlow::Continue(())) if status.stop_running(Phase::Queued) => {
                return ControlFlow::Continue(());
            }
            Ok(ControlFlow::Continue(())) => {}
        }
        ControlFlow::Break(())
    }

    #[inline]
    fn publish(&self, outcome: Result<T, Panic>, ending: Phase) {
        let shared = &*self.0;
        // GUARD-13: the outcome is stored first, so that whoever sees the ending finds it.
        // SAFETY: the phase is neither Succeeded nor Panicked yet (I2).
        shared
            .outcome
            .with_mut(|slot| unsafe { *slot = Some(outcome) });
        if shared.status.stop_running(ending) {
            shared.status.tell_listeners();
        } else {
            // SAFETY: a cancellation won, so the phase never will be (I2).
            drop(shared.outcome.with_mut(|slot| unsafe { (*slot).take() }));
        }
    }
    // ANCHOR_END: run
}

// ANCHOR: abandon
impl<T, F> Drop for Producer<T, F> {
    #[inline]
    fn drop(&mut self) {
        // The captures go first, so that whoever sees "abandoned" knows that they are freed.
        let dropped = self.take_body().map(|body| Panic::catch(|| drop(body)));
        if !self.0.status.is_done() {
            self.0.status.abandon();
        }
        if let Some(Err(panic)) = dropped {
            panic.resume();
        }
    }
}
// ANCHOR_END: abandon
