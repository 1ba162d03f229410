//! What is seen of a pool after each step.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::keyword::keywords;
use crate::{Departure, Name, Step};

/// One line of the trace. Two subjects behave alike if their rows are equal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The step, without comment or extra spaces.
    pub step: String,
    /// Its [`Answer`]. After `returned` come the names of the tasks that were handed back.
    pub result: String,
    /// The run state.
    pub state: State,
    /// Workers, busy or idle.
    pub pool_size: usize,
    /// The most workers so far.
    pub largest: usize,
    /// Worker threads started so far, replacements included.
    pub threads_started: usize,
    /// Tasks that a worker has finished with.
    pub completed: u64,
    /// Tasks now inside their body.
    pub running: BTreeSet<Name>,
    /// Tasks in the queue, next to leave first, cancelled ones included.
    pub queued: Vec<Name>,
    /// How each task whose body ran has ended.
    pub ended: BTreeMap<Name, Ending>,
    /// Tasks whose panic reached the uncaught-panic handler.
    pub uncaught: BTreeSet<Name>,
    /// Running tasks that wait on their own pool. The JSON leaves it out when there are none.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub waiting: BTreeSet<Name>,
}

impl Row {
    /// The row of a pool to which nothing has happened.
    pub(crate) fn blank() -> Self {
        Self {
            step: String::new(),
            result: String::new(),
            state: State::Running,
            pool_size: 0,
            largest: 0,
            threads_started: 0,
            completed: 0,
            running: BTreeSet::new(),
            queued: Vec::new(),
            ended: BTreeMap::new(),
            uncaught: BTreeSet::new(),
            waiting: BTreeSet::new(),
        }
    }

    pub(crate) fn apply(&mut self, event: &Event) {
        match event {
            Event::WorkerStarted(_) => self.threads_started += 1,
            Event::Started(task, _) => _ = self.running.insert(task.clone()),
            Event::Waits(task) => _ = self.waiting.insert(task.clone()),
            Event::Resumed(task) => _ = self.waiting.remove(task),
            Event::Uncaught(task) => _ = self.uncaught.insert(task.clone()),
            Event::CallerRan(task) => _ = self.ended.insert(task.clone(), Ending::Finished),
            Event::Ended(task, how) => {
                self.running.remove(task);
                self.waiting.remove(task);
                self.ended.insert(task.clone(), *how);
            }
            Event::WorkerExited(_) | Event::StartFailed | Event::NeverRan(..) => {}
        }
    }
}

/// Everything that is known about one step on one subject.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The step that was played.
    pub step: Step,
    /// Its result.
    pub answer: Answer,
    /// The pool once it had settled.
    pub row: Row,
    /// What happened on the way. Events of different threads are in no particular order.
    pub events: Vec<Event>,
    /// Set where a SAFE clause made one of our pools behave unlike Java's.
    pub departure: Option<Departure>,
    /// What the reader should be told, such as that a setting has no meaning on this subject.
    pub warnings: Vec<String>,
}

/// Something that happened during a step. Workers are numbered from 1 as they start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A worker's thread started.
    WorkerStarted(usize),
    /// A worker's thread ended.
    WorkerExited(usize),
    /// The pool asked for a thread and got none.
    StartFailed,
    /// A task's body began on this worker.
    Started(Name, usize),
    /// A running task began to wait on its own pool.
    Waits(Name),
    /// That wait ended, and the task runs on.
    Resumed(Name),
    /// A task's body ended on a worker.
    Ended(Name, Ending),
    /// A task ran, and finished, on the thread that handed it over.
    CallerRan(Name),
    /// A task's panic reached the uncaught-panic handler.
    Uncaught(Name),
    /// A task is out of the pool, and its body has not run.
    NeverRan(Name, Loss),
}

keywords! {
    /// The result of a step.
    pub enum Answer {
        /// The step was carried out.
        Ok = "ok",
        /// The pool took the task.
        Accepted = "accepted",
        /// The task ran on the caller.
        CallerRan = "caller-ran",
        /// The policy dropped the task.
        Discarded = "discarded",
        /// The caller was told that the task was not taken.
        Rejected = "rejected",
        /// The task is not inside its body.
        NotRunning = "not-running",
        /// The task waits on its own pool, so it cannot do as it is told.
        Waiting = "waiting",
        /// The handle is cancelled.
        Cancelled = "cancelled",
        /// The handle was already done, so it could not be cancelled.
        TooLate = "too-late",
        /// The task was not submitted, or was rejected.
        NoHandle = "no-handle",
        /// The handle is not done.
        Pending = "pending",
        /// The handle holds a value.
        Value = "value",
        /// The handle holds a panic.
        Panicked = "panicked",
        /// The handle's task was dropped without running. Never on the JDK.
        Abandoned = "abandoned",
        /// The pool refused the sizes.
        Invalid = "invalid",
        /// The pool handed back its queue.
        Returned = "returned",
        /// The step has no meaning on this subject.
        Unsupported = "unsupported",
        /// The call threw the thread factory's error. Only on the JDK.
        Threw = "threw",
        /// The rejection policy recursed without end. Only on the JDK.
        Overflowed = "overflowed",
    }
}

keywords! {
    /// A run state.
    pub enum State {
        /// Takes new tasks.
        Running = "RUNNING",
        /// Takes no new tasks, and runs those it has.
        Shutdown = "SHUTDOWN",
        /// Runs no queued tasks, and has interrupted the running ones.
        Stop = "STOP",
        /// Has no workers, and runs the `terminated` hook.
        Tidying = "TIDYING",
        /// Is done.
        Terminated = "TERMINATED",
    }
}

keywords! {
    /// How a task's body ended.
    pub enum Ending {
        /// It was told to return.
        Finished = "finished",
        /// It was told to panic.
        Panicked = "panicked",
        /// It returned because it was interrupted.
        Interrupted = "interrupted",
    }
}

keywords! {
    /// Why a task never ran.
    pub enum Loss {
        /// The call that handed it over failed.
        Rejected = "rejected",
        /// The policy dropped it, on arrival or from the head of the queue.
        Discarded = "discarded",
        /// `shutdown-now` handed it back.
        Returned = "returned",
        /// It was cancelled in the queue, which it has now left.
        Cancelled = "cancelled",
    }
}
