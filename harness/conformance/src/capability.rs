//! What a pool can do by design.

use std::fmt;

/// Something that a pool has or lacks by design. A case runs only on pools that have all it needs.
///
/// Each variant names the [`Adapter`](crate::Adapter) methods and [`Setup`](crate::Setup) fields
/// that come with it. An adapter may ignore the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capability {
    /// Workers are reused, and a task waits if none is free.
    Queue,
    /// The queue can be unbounded: `Setup::capacity`.
    UnboundedQueue,
    /// The queue can be a hand-off: a `Setup::capacity` of zero.
    HandOff,
    /// The queue can be ordered by priority: `Setup::order`.
    Priorities,
    /// The pool can be full: at `Setup::capacity`, or at `Setup::max` if it has no queue.
    Saturation,
    /// The rejection policies: `Setup::policy`.
    Policies,
    /// `Adapter::shutdown` and `Adapter::await_termination`.
    Shutdown,
    /// `Adapter::shutdown_now`.
    ShutdownNow,
    /// `Adapter::state`.
    RunStates,
    /// A core size below max, and workers that retire: `Setup::core` and `Setup::keep_alive`.
    Growth,
    /// `Adapter::resize` and `Setup::core_timeout`.
    Resizing,
    /// `Adapter::prestart`.
    Prestart,
    /// A way of its own to get a task's result: `Adapter::evaluate`.
    Results,
    /// Results come through [`poollab_core::Handle`].
    Handles,
    /// Workers set and clear [`poollab_core::sync`]'s interrupt flag.
    Interrupts,
    /// `Setup::before_task` and `Setup::after_task`.
    TaskHooks,
    /// `Setup::on_terminated`.
    TerminatedHook,
    /// `Setup::on_uncaught_panic`.
    PanicHandler,
    /// Starting a thread can be made to fail: `Setup::thread_factory`.
    ThreadFactory,
    /// `Adapter::count`, for this counter.
    Counts(Counter),
    /// A panic from `execute` ends the thread that it happens on.
    MortalWorkers,
    /// Every task gets a thread of its own.
    ThreadPerTask,
    /// Each worker has a deque that the others steal from.
    Deques,
    /// The pool is written on [`poollab_core::sync`] and runs on `Setup::clock`. Its cases then
    /// take no real time, show a hang at once, and can run under a model checker.
    Clock,
    /// The pool is a [`poollab_core::ExecutorService`]: `Adapter::service`.
    Service,
    /// The pool is a [`poollab_core::ElasticPool`]: `Adapter::elastic`.
    Elastic,
    /// The subject is this poollab crate. For cases that build its own types, such as its queues.
    TypesOf(&'static str),
}

impl Capability {
    /// Whether it names one design among several, so that a pool without it is not missing
    /// anything: a case that needs it is there for pools of that design alone.
    pub(crate) fn is_a_design(self) -> bool {
        matches!(self, Self::MortalWorkers | Self::ThreadPerTask | Self::Deques | Self::TypesOf(_))
    }
}

/// A number that a pool may report about itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// Workers, busy or idle.
    PoolSize,
    /// Workers inside a task.
    Active,
    /// Tasks waiting.
    Queued,
    /// Tasks that workers have finished with.
    Completed,
}

impl Counter {
    pub(crate) const ALL: [Self; 4] = [Self::PoolSize, Self::Active, Self::Queued, Self::Completed];
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PoolSize => "workers",
            Self::Active => "active workers",
            Self::Queued => "queued tasks",
            Self::Completed => "completed tasks",
        })
    }
}

/// A phrase that follows "needs".
impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Queue => "a queue",
            Self::UnboundedQueue => "an unbounded queue",
            Self::HandOff => "a hand-off queue",
            Self::Priorities => "a priority queue",
            Self::Saturation => "a limit on waiting tasks",
            Self::Policies => "rejection policies",
            Self::Shutdown => "shutdown",
            Self::ShutdownNow => "shutdown_now",
            Self::RunStates => "run states",
            Self::Growth => "core and max sizes",
            Self::Resizing => "resizing",
            Self::Prestart => "prestarting one worker",
            Self::Results => "results",
            Self::Handles => "poollab's Handle",
            Self::Interrupts => "interrupts",
            Self::TaskHooks => "task hooks",
            Self::TerminatedHook => "a terminated hook",
            Self::PanicHandler => "a panic handler",
            Self::ThreadFactory => "a thread factory",
            Self::Counts(counter) => return write!(f, "a count of {counter}"),
            Self::MortalWorkers => "workers that die of a panic",
            Self::ThreadPerTask => "a thread per task",
            Self::Deques => "work stealing",
            Self::Clock => "a manual clock",
            Self::Service => "poollab's ExecutorService",
            Self::Elastic => "poollab's ElasticPool",
            Self::TypesOf(name) => return write!(f, "the types of poollab's {name}"),
        })
    }
}
