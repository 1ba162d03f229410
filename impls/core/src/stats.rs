//! A snapshot of what a pool is doing.

use std::fmt;
use std::time::Duration;

use crate::{Limits, RunState};

/// A pool's numbers. They are exact once it has settled, and close while it works.
///
/// A deep queue with `completed` rising is overload. A deep queue with `completed` standing
/// still is tasks stuck on something else, and [`Timing::running`] says which.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The run state.
    pub state: RunState,
    /// The pool's bounds.
    pub limits: Limits,
    /// Workers, busy or idle.
    #[doc(alias = "getPoolSize")]
    pub pool_size: usize,
    /// Workers inside a task.
    #[doc(alias = "getActiveCount")]
    pub active: usize,
    /// The highest `pool_size` so far.
    #[doc(alias = "getLargestPoolSize")]
    pub largest: usize,
    /// Threads started so far, replacements included.
    pub threads_started: u64,
    /// Tasks waiting, cancelled ones included.
    pub queued: usize,
    /// Tasks that a worker has finished with, however they ended.
    #[doc(alias = "getCompletedTaskCount")]
    pub completed: u64,
    /// Task panics, whether or not anybody read them.
    pub panics: u64,
    /// Submissions that returned an error.
    pub rejected: Rejections,
    /// Tasks that the policy dropped.
    pub discarded: u64,
    /// Tasks that the policy ran on their submitter.
    pub ran_on_caller: u64,
    /// Accepted tasks that the pool itself dropped without running them.
    pub abandoned: u64,
    /// Times, if the pool was built to [`time_tasks`](crate::Configure::time_tasks).
    pub timing: Option<Timing>,
}

impl Stats {
    /// Completed, active and queued tasks together.
    #[doc(alias = "getTaskCount")]
    pub fn task_count(&self) -> u64 {
        self.completed + self.active as u64 + self.queued as u64
    }

    /// How many more tasks the queue takes, or `None` if it is unbounded.
    pub fn queue_room(&self) -> Option<usize> {
        self.limits.queue.room(self.queued)
    }
}

/// One line, for a log or a failure message.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}): ", self.state, self.limits)?;
        write!(f, "{} workers, {} active, ", self.pool_size, self.active)?;
        write!(f, "{} queued, {} completed, ", self.queued, self.completed)?;
        write!(
            f,
            "{} panics, {} rejected, ",
            self.panics,
            self.rejected.total()
        )?;
        write!(
            f,
            "{} discarded, {} abandoned",
            self.discarded, self.abandoned
        )
    }
}

/// Rejections, by [`Reason`](crate::Reason).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rejections {
    /// The pool was full.
    pub saturated: u64,
    /// The pool was shut down.
    pub shut_down: u64,
    /// A thread would not start.
    pub no_thread: u64,
    /// The submitter was interrupted while it waited for room.
    pub interrupted: u64,
}

impl Rejections {
    /// All of them.
    pub fn total(&self) -> u64 {
        self.saturated + self.shut_down + self.no_thread + self.interrupted
    }
}

/// How long tasks wait and run, by the pool's clock.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// How many tasks have started.
    pub started: u64,
    /// Their waits from submission to start, added up.
    pub total_wait: Duration,
    /// The longest of those waits.
    pub longest_wait: Duration,
    /// The wait of the task that started last.
    pub latest_wait: Duration,
    /// The tasks that are running now, longest first.
    pub running: Vec<RunningTask>,
}

/// A task that a worker is inside.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunningTask {
    /// The worker's thread name.
    pub thread: String,
    /// The task's label.
    pub label: Option<String>,
    /// How long it has run.
    pub elapsed: Duration,
}
