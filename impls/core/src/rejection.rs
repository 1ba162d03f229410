//! What a submitter is told about its task.

use std::{fmt, io};

use crate::sync::Mutex;
use crate::{Limits, Task};

// ANCHOR: outcomes
/// What became of a task that was not rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Admission {
    /// The executor has it.
    Accepted,
    /// It has already run, on the submitting thread.
    RanOnCaller,
    /// It was dropped and will never run.
    Discarded,
}

/// Why an executor did not take a task.
#[derive(Debug, thiserror::Error)]
pub enum Reason {
    /// There is no room in the queue and none for another thread.
    #[error("it is saturated")]
    Saturated,
    /// The executor accepts no more tasks.
    #[error("it is shut down")]
    ShutDown,
    /// No worker can run the task, and this is why a thread did not start.
    #[error("it cannot start a thread: {0}")]
    NoThread(io::Error),
    /// The submitter was interrupted while it waited for room. Its flag is now clear.
    #[error("the submitter was interrupted while it waited for room")]
    Interrupted,
}
// ANCHOR_END: outcomes

/// An executor did not take a task. The task has not run, and is in here.
#[doc(alias = "RejectedExecutionException")]
pub struct Rejected(Box<Inner>);

struct Inner {
    reason: Reason,
    pool: String,
    limits: Limits,
    /// The lock makes the error `Sync`, which a task is not.
    task: Mutex<Task>,
}

impl Rejected {
    /// The error of the executor named `pool`.
    pub fn new(task: Task, reason: Reason, pool: &str, limits: Limits) -> Self {
        Self(Box::new(Inner {
            reason,
            pool: pool.to_owned(),
            limits,
            task: Mutex::new(task),
        }))
    }

    /// Why the task was not taken.
    pub fn reason(&self) -> &Reason {
        &self.0.reason
    }

    /// The executor's name.
    pub fn pool(&self) -> &str {
        &self.0.pool
    }

    /// The executor's limits at the time.
    pub fn limits(&self) -> Limits {
        self.0.limits
    }

    /// Borrows the task, to look at it.
    pub fn task(&mut self) -> &Task {
        self.0.task.get_mut()
    }

    /// Hands the task back.
    pub fn into_task(self) -> Task {
        self.0.task.into_inner()
    }

    /// The same error about another task, for an executor that wraps what it passes on.
    #[must_use]
    pub fn map_task(mut self, map: impl FnOnce(Task) -> Task) -> Self {
        self.0.task = Mutex::new(map(self.0.task.into_inner()));
        self
    }
}

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Inner {
            reason,
            pool,
            limits,
            ..
        } = &*self.0;
        write!(f, "pool {pool:?} ({limits}) rejected a task: {reason}")
    }
}

impl fmt::Debug for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rejected")
            .field("pool", &self.0.pool)
            .field("reason", &self.0.reason)
            .field("limits", &self.0.limits)
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Rejected {}
