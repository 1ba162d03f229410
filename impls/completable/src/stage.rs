//! Making a stage, ending it early, and getting its value.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use poollab_core::Handle;
use poollab_core::sync::{Deadline, thread};

use crate::cell::Cell;
use crate::completer::Duty;
use crate::value::{self, Outcome, Value};
use crate::{BoxError, Canceller, Completer, Failure, GetStageError, agenda};

/// A value that may not be there yet, and a place to say what happens to it next.
///
/// Chaining consumes a stage and moves its value on, so values need not be `Clone`. To give one
/// value to several dependents, call [`shared`](Self::shared). Dropping a stage cancels nothing:
/// its callbacks still run. A stage can be `.await`ed on any runtime.
#[doc(alias = "CompletableFuture", alias = "CompletionStage")]
pub struct Stage<T> {
    pub(crate) cell: Arc<Cell>,
    value: PhantomData<fn(T) -> T>,
}

/// Where a stage stands. It leaves `Pending` once and never changes again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum StageState {
    /// It has no outcome yet.
    #[default]
    Pending,
    /// It was given a value.
    Succeeded,
    /// It has a [`Failure`], which may be the cancellation of a stage before it.
    Failed,
    /// It was itself cancelled.
    Cancelled,
}

impl StageState {
    pub(crate) fn of(outcome: &Outcome) -> Self {
        match outcome {
            Ok(_) => Self::Succeeded,
            Err(_) => Self::Failed,
        }
    }
}

impl<T: Send + 'static> Stage<T> {
    /// The stage of `cell`, which must only ever be given a `T`.
    #[inline]
    pub(crate) fn of(cell: Arc<Cell>) -> Self {
        let value = PhantomData;
        Self { cell, value }
    }

    pub(crate) fn with_duty() -> (Duty, Self) {
        let cell = Arc::default();
        (Duty(Arc::clone(&cell)), Self::of(cell))
    }

    /// A stage to complete by hand, and the means to do so.
    ///
    /// ```
    /// use poollab_completable::Stage;
    ///
    /// let (completer, number) = Stage::pending();
    /// let doubled = number.then_apply(|number: i32| Ok(number * 2));
    /// assert!(completer.complete(21));
    /// assert_eq!(doubled.join(), Ok(42));
    /// ```
    pub fn pending() -> (Completer<T>, Self) {
        let (duty, stage) = Self::with_duty();
        (Completer::new(duty), stage)
    }

    /// A stage that has already succeeded.
    #[doc(alias = "completedFuture", alias = "completedStage")]
    pub fn completed(value: T) -> Self {
        let stage = Self::of(Arc::default());
        stage.complete(value);
        stage
    }

    /// A stage that has already failed.
    #[doc(alias = "failedFuture", alias = "failedStage")]
    pub fn failed(error: impl Into<BoxError>) -> Self {
        let stage = Self::of(Arc::default());
        stage.fail(error);
        stage
    }

    /// Gives the stage a value ahead of whatever it waits for. Returns `false` if it was done.
    pub fn complete(&self, value: T) -> bool {
        self.cell.resolve(Ok(Value::new(value)), agenda::now)
    }

    /// Fails the stage ahead of whatever it waits for. Returns `false` if it was done.
    #[doc(alias = "completeExceptionally")]
    pub fn fail(&self, error: impl Into<BoxError>) -> bool {
        self.cell.resolve(Err(error.into().into()), agenda::now)
    }

    /// Resolves the stage as cancelled. Returns `false` if it was done.
    ///
    /// Its body or callback is skipped if it has not started, and is never interrupted. The
    /// stages before it go on.
    pub fn cancel(&self) -> bool {
        self.cell.cancel()
    }

    /// A way to cancel this stage once something has been chained to it.
    ///
    /// ```
    /// use poollab_completable::{Failure, Stage};
    ///
    /// let (_completer, download) = Stage::<Vec<u8>>::pending();
    /// let canceller = download.canceller();
    /// let size = download.then_apply(|bytes| Ok(bytes.len()));
    /// canceller.cancel();
    /// assert_eq!(size.join(), Err(Failure::Cancelled));
    /// ```
    pub fn canceller(&self) -> Canceller {
        Canceller(self.cell.pin())
    }

    /// Where the stage stands.
    #[doc(alias = "isCancelled", alias = "isCompletedExceptionally")]
    pub fn state(&self) -> StageState {
        self.cell.state()
    }

    /// Whether the stage is resolved, in any way.
    #[doc(alias = "isDone")]
    pub fn is_done(&self) -> bool {
        self.cell.is_done()
    }

    /// Waits for the outcome. An interrupt does not end the wait, and its flag stays set.
    ///
    /// A work-stealing pool covers for a worker that waits here with a spare one.
    ///
    /// # Errors
    ///
    /// If the stage fails.
    pub fn join(self) -> Result<T, Failure> {
        let mut interrupted = false;
        let outcome = loop {
            match self.get() {
                Ok(value) => break Ok(value),
                Err(GetStageError::Failed(failure)) => break Err(failure),
                Err(GetStageError::Pending(_)) => interrupted = true,
            }
        };
        if interrupted {
            thread::current().interrupt();
        }
        outcome
    }

    /// Waits for the value and takes it. Unlike [`join`](Self::join), it heeds an interrupt.
    ///
    /// # Errors
    ///
    /// If the stage fails, or the caller is interrupted while it is pending.
    pub fn get(&self) -> Result<T, GetStageError> {
        self.get_by(Deadline::Never)
    }

    /// [`get`](Self::get) with a limit on the wait. It leaves the stage as it is.
    ///
    /// # Errors
    ///
    /// As `get`, or if the limit passes.
    pub fn get_timeout(&self, limit: Duration) -> Result<T, GetStageError> {
        self.get_by(Deadline::after(limit))
    }

    fn get_by(&self, deadline: Deadline) -> Result<T, GetStageError> {
        loop {
            match self.try_get() {
                Some(outcome) => return Ok(outcome?),
                None => self.cell.wait(deadline)?,
            }
        }
    }

    /// Takes the outcome, or returns `None` if the stage is pending.
    #[doc(alias = "getNow", alias = "resultNow", alias = "exceptionNow")]
    pub fn try_get(&self) -> Option<Result<T, Failure>> {
        self.cell.take_outcome().map(value::open)
    }
}

/// A stage that takes the task's outcome. Cancelling the stage does not cancel the task.
impl<T: Send + 'static> From<Handle<T>> for Stage<T> {
    fn from(handle: Handle<T>) -> Self {
        let (duty, stage) = Self::with_duty();
        let resolved = handle.clone();
        let outcome = move || resolved.get().map(Value::new).map_err(Failure::of_handle);
        handle.when_done(|| duty.fulfil(outcome, agenda::now));
        stage
    }
}

impl<T> fmt::Debug for Stage<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stage").field(&self.cell.state()).finish()
    }
}

/// What `stage.await` polls. Dropping it cancels nothing.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct StageFuture<T>(Stage<T>);

impl<T: Send + 'static> IntoFuture for Stage<T> {
    type Output = Result<T, Failure>;
    type IntoFuture = StageFuture<T>;

    fn into_future(self) -> StageFuture<T> {
        StageFuture(self)
    }
}

impl<T: Send + 'static> Future for StageFuture<T> {
    type Output = Result<T, Failure>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.cell.poll(context.waker()).map(value::open)
    }
}
