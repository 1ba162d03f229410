//! The ways in which a stage has no value.

use std::error::Error;
use std::mem;
use std::sync::Arc;

use poollab_core::sync::WaitError;
use poollab_core::{GetError, Panic, Rejected};

/// Any error. `?` converts to it, and so does `"text".into()`.
pub type BoxError = Box<dyn Error + Send + Sync>;

/// What a body or a callback returns. An `Err` fails its stage.
pub type Fallible<T> = Result<T, BoxError>;

/// Why a stage has no value. It passes downstream as it is, with no wrapper around it.
///
/// Two failures are equal if they are of one kind and read the same.
#[doc(alias = "CompletionException")]
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// A body or callback returned this error, or somebody failed the stage with it.
    #[error(transparent)]
    Error(Arc<dyn Error + Send + Sync>),
    /// A body or callback panicked.
    #[error("a stage {0}")]
    Panicked(Panic),
    /// This stage or one before it was cancelled.
    #[error("a stage was cancelled")]
    Cancelled,
    /// The last [`Completer`](crate::Completer) was dropped, or an executor dropped the task.
    #[error("a stage was abandoned: nothing is left that could complete it")]
    Abandoned,
    /// The executor of an async callback rejected it. The callback has been dropped.
    #[error(transparent)]
    Rejected(Arc<Rejected>),
    /// The limit of [`or_timeout`](crate::Stage::or_timeout) passed.
    #[error("a stage was still pending at its time limit")]
    TimedOut,
    /// The stage succeeded, and an earlier call took its value.
    #[error("a stage's value has already been taken")]
    Taken,
}

impl Failure {
    /// The error that a body or callback returned, if it is an `E`.
    pub fn downcast_ref<E: Error + 'static>(&self) -> Option<&E> {
        match self {
            Self::Error(error) => error.downcast_ref(),
            _ => None,
        }
    }

    pub(crate) fn of_handle(error: GetError) -> Self {
        match error {
            GetError::Panicked(panic) => Self::Panicked(panic),
            GetError::Cancelled => Self::Cancelled,
            GetError::Abandoned => Self::Abandoned,
            GetError::Taken => Self::Taken,
            GetError::TimedOut | GetError::Interrupted => Self::Error(Arc::new(error)),
        }
    }
}

/// A failure that a callback passes on with `?` stays itself.
impl From<BoxError> for Failure {
    #[cold]
    fn from(error: BoxError) -> Self {
        match error.downcast::<Self>() {
            Ok(failure) => *failure,
            Err(other) => Self::Error(other.into()),
        }
    }
}

impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        mem::discriminant(self) == mem::discriminant(other) && self.to_string() == other.to_string()
    }
}

impl Eq for Failure {}

/// Why [`Stage::get`](crate::Stage::get) gave no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GetStageError {
    /// The stage is done, and has no value.
    #[error(transparent)]
    Failed(#[from] Failure),
    /// The caller stopped waiting. The stage is still pending, and still usable.
    #[error("{0} while the stage was pending")]
    Pending(#[from] WaitError),
}

/// Calls user code. SAFE-06: the pool that runs it counts its panic, read or not.
#[inline]
pub(crate) fn attempt<T>(call: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    Panic::catch_counted(call).unwrap_or_else(|panic| Err(Failure::Panicked(panic)))
}
