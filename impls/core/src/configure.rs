//! The builder calls that every pool has.

use std::ops::RangeInclusive;
use std::{fmt, io};

use crate::kit::{Hooks, ThreadOptions, Wrapper};
use crate::sync::{Clock, ManualClock};
use crate::{EndedTask, InvalidSizes, Panic, Policy, Stats, Task, ThreadSpec};

/// Settings that no pool can be built from.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// Core, max and keep-alive do not fit together.
    #[error(transparent)]
    Sizes(#[from] InvalidSizes),
    /// A number is too small or too large.
    #[error("{setting} must be from {} to {}, not {value}", allowed.start(), allowed.end())]
    OutOfRange {
        /// What the number was for.
        setting: &'static str,
        /// The number that was given.
        value: usize,
        /// The numbers that would do.
        allowed: RangeInclusive<usize>,
    },
    /// The name cannot be given to a thread.
    #[error("a pool's name must not hold a NUL character")]
    NulInName,
}

impl BuildError {
    /// Passes `value` on if it is allowed.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](Self::OutOfRange) if it is not.
    pub fn check_range(
        setting: &'static str,
        value: usize,
        allowed: RangeInclusive<usize>,
    ) -> Result<usize, Self> {
        if allowed.contains(&value) {
            return Ok(value);
        }
        Err(Self::OutOfRange {
            setting,
            value,
            allowed,
        })
    }
}

/// What a builder has been told so far. A [`Chassis`](crate::kit::Chassis) is made from it.
#[derive(Default)]
pub struct Options {
    pub(crate) name: Option<String>,
    pub(crate) policy: Policy,
    pub(crate) threads: ThreadOptions,
    pub(crate) hooks: Hooks,
    pub(crate) wrappers: Vec<Wrapper>,
    pub(crate) time_tasks: bool,
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("name", &self.name)
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}

/// The builder calls that every pool has.
pub trait Configure: Sized {
    /// Where the builder keeps them.
    fn options(&mut self) -> &mut Options;

    /// Names the pool. Its threads are `name-1`, `name-2` and so on.
    #[must_use]
    fn name(mut self, name: impl Into<String>) -> Self {
        self.options().name = Some(name.into());
        self
    }

    /// Sets what happens to a task that the pool cannot take. The default is [`Policy::Abort`].
    #[must_use]
    fn policy(mut self, policy: Policy) -> Self {
        self.options().policy = policy;
        self
    }

    /// Sets the size of each thread's stack, in bytes. The default is `std`'s.
    #[must_use]
    fn stack_size(mut self, bytes: usize) -> Self {
        self.options().threads.stack_size = Some(bytes);
        self
    }

    /// Lets `factory` change each thread before it starts. An error or a panic declines it.
    #[doc(alias = "ThreadFactory")]
    #[must_use]
    fn thread_factory(
        mut self,
        factory: impl Fn(ThreadSpec) -> io::Result<ThreadSpec> + Send + Sync + 'static,
    ) -> Self {
        self.options().threads.factory = Some(Box::new(factory));
        self
    }

    /// Calls `handler`, on the thread concerned, with each panic that has no handle to go to.
    ///
    /// The process's panic hook has already printed it.
    #[doc(alias = "UncaughtExceptionHandler")]
    #[must_use]
    fn on_uncaught_panic(mut self, handler: impl Fn(&Panic) + Send + Sync + 'static) -> Self {
        self.options().threads.on_uncaught = Some(Box::new(handler));
        self
    }

    /// Calls `hook` on each of the pool's threads, once it has left the pool and is about to end.
    #[must_use]
    fn on_thread_exit(mut self, hook: impl Fn() + Send + Sync + 'static) -> Self {
        self.options().threads.on_exit = Some(Box::new(hook));
        self
    }

    /// Calls `hook` on the worker before each task. If it panics, the task is abandoned.
    #[doc(alias = "beforeExecute")]
    #[must_use]
    fn before_task(mut self, hook: impl Fn(&Task) + Send + Sync + 'static) -> Self {
        self.options().hooks.before = Some(Box::new(hook));
        self
    }

    /// Calls `hook` on the worker after each task.
    #[doc(alias = "afterExecute")]
    #[must_use]
    fn after_task(mut self, hook: impl Fn(&EndedTask) + Send + Sync + 'static) -> Self {
        self.options().hooks.after = Some(Box::new(hook));
        self
    }

    /// Calls `hook` once, in [`Tidying`](crate::RunState::Tidying), with the final numbers.
    ///
    /// Its panic unwinds out of `shutdown`. On a worker, in `shutdown_now` or in a drop, it goes to
    /// the [uncaught-panic handler](Self::on_uncaught_panic).
    #[doc(alias = "terminated")]
    #[must_use]
    fn on_terminated(mut self, hook: impl Fn(&Stats) + Send + Sync + 'static) -> Self {
        self.options().hooks.terminated = Some(Box::new(hook));
        self
    }

    /// Carries context across threads. `capture` runs on the submitter, and what it returns is
    /// handed the task on the worker, to run it. Of several, the last added is outermost.
    #[doc(alias = "TaskDecorator")]
    #[must_use]
    fn wrap_tasks<A: FnOnce(Task) + Send + 'static>(
        mut self,
        capture: impl Fn() -> A + Send + Sync + 'static,
    ) -> Self {
        let wrapper: Wrapper = Box::new(move || Box::new(capture()));
        self.options().wrappers.push(wrapper);
        self
    }

    /// Fills in [`Stats::timing`], for two allocations and two locks a task.
    #[must_use]
    fn time_tasks(mut self) -> Self {
        self.options().time_tasks = true;
        self
    }

    /// Runs the pool's threads on `clock` instead of real time.
    #[must_use]
    fn clock(mut self, clock: &ManualClock) -> Self {
        self.options().threads.clock = Clock::Manual(clock.clone());
        self
    }
}

/// Options can be filled in on their own and then given to any builder, through
/// [`options`](Configure::options).
impl Configure for Options {
    fn options(&mut self) -> &mut Options {
        self
    }
}
