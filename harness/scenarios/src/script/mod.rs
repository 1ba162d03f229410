//! The scenario language: what a script can say.

mod line;
mod names;
mod reader;

use std::fmt;
use std::sync::Arc;

use crate::keyword::keywords;

pub(crate) use names::Numbered;
pub use reader::{Reader, Script, ScriptError};

/// The most steps in a script, with each range written out.
pub const MAX_STEPS: usize = 10_000;
/// The largest `core` or `max`.
pub const MAX_THREADS: usize = 2_000;
/// The largest capacity of a bounded queue.
pub const MAX_CAPACITY: usize = 1_000_000;
/// The most characters in a task's name.
pub const MAX_NAME_CHARS: usize = 200;
/// The most bytes in a script, comments included.
pub const MAX_BYTES: usize = 4 << 20;

/// A task's name: any one word.
pub type Name = Arc<str>;

/// One step of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The line that it came from, counted from 1. The steps of a range share a line.
    pub line: usize,
    /// The step without comment or extra spaces, and with keywords in lower case.
    pub text: String,
    /// What it does.
    pub action: Action,
}

/// What a step does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Builds the pool.
    Pool(Settings),
    /// Hands over a task.
    Execute(NewTask),
    /// Hands over a task and keeps its handle.
    Submit(NewTask),
    /// Has this running task submit another to its own pool, and wait for the result.
    Wait(Name, NewTask),
    /// Has this running task close its own pool.
    CloseFrom(Name),
    /// Has this running task return.
    Finish(Name),
    /// Has this running task panic.
    Panic(Name),
    /// Cancels through the handle.
    Cancel {
        /// Whose handle.
        task: Name,
        /// Whether a running task is also interrupted.
        interrupt: bool,
    },
    /// Looks at the handle without blocking.
    Get(Name),
    /// Lets keep-alive run out for every idle worker.
    Expire,
    /// Starts all core threads.
    Prestart,
    /// Removes cancelled tasks from the queue.
    Purge,
    /// Changes one size or both. The pool judges the values, so they may be negative.
    Resize {
        /// The new core size, if it changes.
        core: Option<i32>,
        /// The new maximum size, if it changes.
        max: Option<i32>,
    },
    /// Sets what happens from now on when the pool asks for a thread.
    ThreadStart(ThreadStart),
    /// Begins an orderly shutdown.
    Shutdown,
    /// Stops the pool and takes back what is queued.
    ShutdownNow,
}

impl Action {
    /// The task that this step brings into being.
    pub fn new_task(&self) -> Option<&NewTask> {
        match self {
            Self::Execute(task) | Self::Submit(task) | Self::Wait(_, task) => Some(task),
            _ => None,
        }
    }

    /// The task, brought into being earlier, that this step acts on.
    pub fn target(&self) -> Option<&Name> {
        match self {
            Self::Wait(task, _)
            | Self::CloseFrom(task)
            | Self::Finish(task)
            | Self::Panic(task)
            | Self::Cancel { task, .. }
            | Self::Get(task) => Some(task),
            _ => None,
        }
    }
}

/// A task, as the step that hands it over describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewTask {
    /// Its name, which no other task has.
    pub name: Name,
    /// Whether it ignores interrupts.
    pub stubborn: bool,
    /// Its place in a priority queue: higher leaves first.
    pub priority: i32,
}

/// What the `pool` step says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The core size, if given. See [`core`](Self::core()).
    pub core: Option<usize>,
    /// The maximum size.
    pub max: usize,
    /// The queue, if given. See [`queue`](Self::queue()).
    pub queue: Option<Queue>,
    /// The rejection policy.
    pub reject: Reject,
    /// Whether keep-alive also applies at and below the core size.
    pub core_timeout: bool,
}

impl Settings {
    /// The core size, which is the maximum size unless given.
    pub fn core(&self) -> usize {
        self.core.unwrap_or(self.max)
    }

    /// The queue, which is unbounded unless given.
    pub fn queue(&self) -> Queue {
        self.queue.unwrap_or(Queue::Unbounded)
    }
}

/// A kind of queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// `ArrayBlockingQueue`, with its capacity.
    Array(usize),
    /// `LinkedBlockingQueue`, with its capacity.
    Linked(usize),
    /// `LinkedBlockingQueue` with no capacity given.
    Unbounded,
    /// `ctl`'s lock-free default, with its capacity. In Java, `ArrayBlockingQueue` stands in.
    Ring(usize),
    /// `SynchronousQueue`.
    Handoff,
    /// `PriorityBlockingQueue`: higher first, ties in arrival order.
    Priority,
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Array(capacity) => write!(f, "array:{capacity}"),
            Self::Linked(capacity) => write!(f, "linked:{capacity}"),
            Self::Ring(capacity) => write!(f, "ring:{capacity}"),
            Self::Unbounded => f.write_str("linked"),
            Self::Handoff => f.write_str("handoff"),
            Self::Priority => f.write_str("priority"),
        }
    }
}

keywords! {
    /// A rejection policy.
    pub enum Reject {
        /// Tell the caller.
        Abort = "abort",
        /// Run the task on the caller.
        CallerRuns = "caller-runs",
        /// Drop the task.
        Discard = "discard",
        /// Drop the head of the queue and try again.
        DiscardOldest = "discard-oldest",
    }
}

keywords! {
    /// What happens when the pool asks for a thread.
    pub enum ThreadStart {
        /// It gets one.
        Ok = "ok",
        /// It gets none: Java's thread factory returns null, and ours an error.
        Fail = "fail",
        /// Java's factory throws `OutOfMemoryError`. Ours returns an error, as for `fail`.
        Throw = "throw",
    }
}
