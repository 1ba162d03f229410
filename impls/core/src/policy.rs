//! What a pool does with a task that it cannot take.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::{Admission, ExecutorService, Rejected};

type Handler = dyn Fn(Rejected, &dyn ExecutorService) -> Result<Admission, Rejected> + Send + Sync;

/// What a pool does with a task that it cannot take. It acts on the submitting thread.
#[doc(alias = "RejectedExecutionHandler")]
#[derive(Clone, Default)]
pub enum Policy {
    /// Return the task in an error.
    #[default]
    Abort,
    /// Run the task on the submitter. After shutdown, discard it. A timer is rejected instead.
    CallerRuns,
    /// Drop the task.
    Discard,
    /// Drop the head of the queue and try again. With no head, or after shutdown, drop the task.
    DiscardOldest,
    /// Wait for room. Shutdown, an interrupt or the limit ends the wait with an error.
    ///
    /// A task that submits to its own pool should give a limit: if every worker waits for room,
    /// nobody makes any.
    Block {
        /// How long to wait, by the submitter's clock.
        limit: Option<Duration>,
    },
    /// Your own. See [`Policy::custom`].
    Custom(Arc<Handler>),
}

impl Policy {
    /// [`Block`](Self::Block) with no time limit.
    pub const BLOCK: Self = Self::Block { limit: None };

    /// Calls `handler` with the error and the pool. What it returns goes to the submitter.
    ///
    /// To offer the task again without coming back here, use
    /// [`try_execute`](ExecutorService::try_execute).
    ///
    /// ```
    /// use poollab_core::Policy;
    ///
    /// let log_and_abort = Policy::custom(|rejected, pool| {
    ///     eprintln!("{rejected}; {} tasks are waiting", pool.stats().queued);
    ///     Err(rejected)
    /// });
    /// ```
    pub fn custom(
        handler: impl Fn(Rejected, &dyn ExecutorService) -> Result<Admission, Rejected>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self::Custom(Arc::new(handler))
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Abort => f.write_str("Abort"),
            Self::CallerRuns => f.write_str("CallerRuns"),
            Self::Discard => f.write_str("Discard"),
            Self::DiscardOldest => f.write_str("DiscardOldest"),
            Self::Block { limit } => f.debug_struct("Block").field("limit", limit).finish(),
            Self::Custom(_) => f.write_str("Custom"),
        }
    }
}
