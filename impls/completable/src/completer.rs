//! Resolving a stage from outside.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::agenda::{self, Job};
use crate::cell::Cell;
use crate::value::{Outcome, Value};
use crate::{BoxError, Failure};

// ANCHOR: duty
/// The duty to resolve a cell. Dropping it while the cell is pending abandons the cell.
///
/// So every cell is resolved in the end, and its dependent is run and never just dropped: that
/// is why dropping a long chain does not recurse.
pub(crate) struct Duty(pub(crate) Arc<Cell>);

impl Duty {
    /// Resolves the cell with what `work` gives. If it is done already, `work` is skipped.
    pub(crate) fn fulfil(self, work: impl FnOnce() -> Outcome, run: impl FnOnce(Job)) {
        if !self.0.is_done() {
            self.0.resolve(work(), run);
        }
    }
}

impl Drop for Duty {
    fn drop(&mut self) {
        self.0.resolve(Err(Failure::Abandoned), agenda::now);
    }
}
// ANCHOR_END: duty

/// Completes or fails a stage by hand. It comes from [`Stage::pending`](crate::Stage::pending).
///
/// Clones race, and the first to finish wins. If all of them are dropped first, the stage fails
/// as [abandoned](Failure::Abandoned).
pub struct Completer<T> {
    duty: Arc<Duty>,
    value: PhantomData<fn(T)>,
}

impl<T: Send + 'static> Completer<T> {
    pub(crate) fn new(duty: Duty) -> Self {
        Self {
            duty: Arc::new(duty),
            value: PhantomData,
        }
    }

    /// Gives the stage its value, and runs its plain callbacks. Returns `false` if it was done.
    pub fn complete(&self, value: T) -> bool {
        self.duty.0.resolve(Ok(Value::new(value)), agenda::now)
    }

    /// Fails the stage, and runs its plain callbacks. Returns `false` if it was done.
    #[doc(alias = "completeExceptionally")]
    pub fn fail(&self, error: impl Into<BoxError>) -> bool {
        self.duty.0.resolve(Err(error.into().into()), agenda::now)
    }

    /// Cancels the stage. Returns `false` if it was done.
    pub fn cancel(&self) -> bool {
        self.duty.0.cancel()
    }

    /// Whether the stage is done. Long work can ask, and stop once it is cancelled or timed out.
    pub fn is_done(&self) -> bool {
        self.duty.0.is_done()
    }
}

impl<T> Clone for Completer<T> {
    fn clone(&self) -> Self {
        Self {
            duty: Arc::clone(&self.duty),
            value: PhantomData,
        }
    }
}

impl<T> fmt::Debug for Completer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.duty.0.state();
        f.debug_tuple("Completer").field(&state).finish()
    }
}

/// Cancels one stage, even after chaining has moved it.
///
/// It comes from [`Stage::canceller`](crate::Stage::canceller). Dropping it does nothing.
#[derive(Clone)]
pub struct Canceller(pub(crate) Arc<Cell>);

impl Canceller {
    /// [`Stage::cancel`](crate::Stage::cancel) for that stage.
    pub fn cancel(&self) -> bool {
        self.0.cancel()
    }
}

impl fmt::Debug for Canceller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Canceller").field(&self.0.state()).finish()
    }
}
