//! The result of a submitted task.

mod counted;
mod future;
mod promise;
mod shared;
mod status;

use std::fmt;
use std::time::Duration;

use counted::Counted;
pub use future::HandleFuture;
pub use promise::Promise;
pub(crate) use promise::submitted;
use status::Phase;
pub use status::{HandleState, Status};

use crate::Panic;
use crate::sync::{Deadline, WaitError};

/// Waits for a task's value, or cancels the task. It can also be `.await`ed.
///
/// Clones share one value, which moves out once. Dropping a handle never cancels its task.
///
/// ```
/// use poollab_core::{GetError, Task};
/// use std::time::Duration;
///
/// let (task, answer) = Task::with_handle(|| 6 * 7);
/// assert_eq!(answer.get_timeout(Duration::ZERO), Err(GetError::TimedOut));
/// task.run();
/// assert_eq!(answer.get(), Ok(42));
/// assert_eq!(answer.get(), Err(GetError::Taken));
/// ```
#[doc(alias = "Future")]
pub struct Handle<T>(Counted<T>);

/// Why a handle gave no value.
#[doc(alias = "ExecutionException", alias = "CancellationException")]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GetError {
    /// The task panicked.
    #[error("the task {0}")]
    Panicked(Panic),
    /// The handle was cancelled.
    #[error("the task was cancelled")]
    Cancelled,
    /// The task was dropped without running.
    #[error("the task was dropped without running")]
    Abandoned,
    /// The task succeeded, and an earlier call took its value.
    #[error("the task's value has already been taken")]
    Taken,
    /// The time limit passed. The task goes on, and the handle is still usable.
    #[error("the time limit passed before the task ended")]
    TimedOut,
    /// The caller was interrupted. The task goes on, and the handle is still usable.
    #[error("the thread was interrupted while it waited for the task")]
    Interrupted,
}

impl From<WaitError> for GetError {
    fn from(error: WaitError) -> Self {
        match error {
            WaitError::TimedOut => Self::TimedOut,
            WaitError::Interrupted => Self::Interrupted,
        }
    }
}

impl<T> Handle<T> {
    /// Waits for the task and takes its value.
    ///
    /// # Errors
    ///
    /// If there is no value to take, or if the caller is interrupted while the task is pending.
    #[inline]
    pub fn get(&self) -> Result<T, GetError> {
        self.get_by(Deadline::Never)
    }

    /// [`get`](Self::get) with a time limit. A zero limit only looks.
    ///
    /// # Errors
    ///
    /// As `get`, or [`GetError::TimedOut`].
    pub fn get_timeout(&self, limit: Duration) -> Result<T, GetError> {
        self.get_by(Deadline::after(limit))
    }

    #[inline]
    fn get_by(&self, deadline: Deadline) -> Result<T, GetError> {
        loop {
            match self.try_get() {
                Some(outcome) => return outcome,
                None => self.wait(deadline)?,
            }
        }
    }

    /// What [`get`](Self::get) would give, or `None` if it would wait.
    #[doc(alias = "resultNow", alias = "exceptionNow")]
    #[inline]
    pub fn try_get(&self) -> Option<Result<T, GetError>> {
        self.0.take_outcome()
    }

    /// Waits until the handle is resolved, and leaves the value in it.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted or `deadline` passes while the task is pending.
    pub fn wait(&self, deadline: Deadline) -> Result<(), WaitError> {
        self.0.status.wait(deadline)
    }

    /// Resolves the handle as cancelled. Returns `false` if it was resolved already.
    ///
    /// A task that has not started never will. One that has runs on, and its value is dropped.
    pub fn cancel(&self) -> bool {
        self.0.status.cancel_quietly()
    }

    /// [`cancel`](Self::cancel), and interrupt the task if it is running.
    #[doc(alias = "cancel")]
    pub fn cancel_and_interrupt(&self) -> bool {
        self.0.status.cancel(Phase::Interrupting)
    }

    /// Where the task stands.
    #[inline]
    pub fn state(&self) -> HandleState {
        self.0.status.state()
    }

    /// Whether the handle is resolved, in any way.
    #[doc(alias = "isDone")]
    #[inline]
    pub fn is_done(&self) -> bool {
        self.0.status.is_done()
    }

    /// Calls `listener` once: on the thread that resolves the handle, or now if that is past.
    #[doc(alias = "done")]
    pub fn when_done(&self, listener: impl FnOnce() + Send + 'static) {
        if let Err(listener) = self.0.status.listen(Box::new(listener)) {
            listener();
        }
    }
}

impl<T> AsRef<Status> for Handle<T> {
    fn as_ref(&self) -> &Status {
        &self.0.status
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.state()).finish()
    }
}
