//! The pool that a case asks for.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use poollab_core::kit::Options;
use poollab_core::sync::ManualClock;
use poollab_core::{Capacity, Configure, ConfigureSizes, Panic, Policy, Stats};

use crate::Capability;

type BeforeTask = Arc<dyn Fn(Option<&str>) + Send + Sync>;
type AfterTask = Arc<dyn Fn(Option<&str>, Option<&Panic>) + Send + Sync>;
type Listener<T> = Arc<dyn Fn(&T) + Send + Sync>;
type ThreadFactory = Arc<dyn Fn() -> io::Result<()> + Send + Sync>;

/// The order in which tasks leave a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The order of arrival.
    Fifo,
    /// The highest [`Task::priority`](poollab_core::Task::priority) first.
    Priority,
}

/// The pool that a case asks for. It never asks for a [`Capability`] that the subject lacks, so
/// the simplest adapter reads only `max`.
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup {
    /// How many workers the pool keeps.
    pub core: usize,
    /// How many tasks may run at once.
    pub max: usize,
    /// How long a spare worker stays idle.
    pub keep_alive: Duration,
    /// Whether core workers retire too.
    pub core_timeout: bool,
    /// How many tasks may wait, or `None` for the pool's default.
    pub capacity: Option<Capacity>,
    /// The order in which they leave.
    pub order: Order,
    /// The rejection policy, or `None` for the pool's default.
    pub policy: Option<Policy>,
    /// To call on the worker before each task, with its label.
    pub before_task: Option<BeforeTask>,
    /// To call on the worker after each task, with its label and its uncaught panic.
    pub after_task: Option<AfterTask>,
    /// To call as the pool terminates.
    pub on_terminated: Option<Listener<Stats>>,
    /// To call with each panic that no handle takes.
    pub on_uncaught_panic: Option<Listener<Panic>>,
    /// To call before starting each thread. An error means that the thread cannot be started.
    pub thread_factory: Option<ThreadFactory>,
    /// The clock for the pool's threads, or `None` for real time.
    pub clock: Option<ManualClock>,
}

impl Setup {
    /// The name that [`configure`](Self::configure) gives the pool.
    pub const NAME: &str = "subject";

    /// Passes the name, policy, hooks, thread factory and clock to a builder of poollab's kind.
    pub fn configure<B: Configure>(&self, mut builder: B) -> B {
        let setup = self.clone();
        let mut options = Options::default().name(Self::NAME);
        if let Some(policy) = setup.policy {
            options = options.policy(policy);
        }
        if let Some(hook) = setup.before_task {
            options = options.before_task(move |task| hook(task.label()));
        }
        if let Some(hook) = setup.after_task {
            options =
                options.after_task(move |task| hook(task.label.as_deref(), task.panic.as_ref()));
        }
        if let Some(hook) = setup.on_terminated {
            options = options.on_terminated(move |stats| hook(stats));
        }
        if let Some(handler) = setup.on_uncaught_panic {
            options = options.on_uncaught_panic(move |panic| handler(panic));
        }
        if let Some(factory) = setup.thread_factory {
            options = options.thread_factory(move |thread| factory().map(|()| thread));
        }
        if let Some(clock) = setup.clock {
            options = options.clock(&clock);
        }
        *builder.options() = options;
        builder
    }

    /// Passes core, max, keep-alive and core time-out to a builder of poollab's kind.
    pub fn configure_sizes<B: ConfigureSizes>(&self, builder: B) -> B {
        builder
            .core(self.core)
            .max(self.max)
            .keep_alive(self.keep_alive)
            .core_timeout(self.core_timeout)
    }

    /// What a pool must have to be built like this.
    pub(crate) fn needs(&self) -> impl Iterator<Item = Capability> {
        let capacity = self.capacity.map(|capacity| match capacity {
            Capacity::Bounded(0) => Capability::HandOff,
            Capacity::Bounded(_) => Capability::Saturation,
            Capacity::Unbounded => Capability::UnboundedQueue,
        });
        let has_task_hooks = self.before_task.is_some() || self.after_task.is_some();
        [
            (self.core != self.max, Capability::Growth),
            (self.core_timeout, Capability::Resizing),
            (self.order == Order::Priority, Capability::Priorities),
            (self.policy.is_some(), Capability::Policies),
            (has_task_hooks, Capability::TaskHooks),
            (self.on_terminated.is_some(), Capability::TerminatedHook),
            (self.on_uncaught_panic.is_some(), Capability::PanicHandler),
            (self.thread_factory.is_some(), Capability::ThreadFactory),
        ]
        .into_iter()
        .filter_map(|(is_used, capability)| is_used.then_some(capability))
        .chain(capacity)
    }
}

/// How cases write a setup.
impl Setup {
    pub(crate) fn fixed(workers: usize) -> Self {
        Self::growing(workers, workers)
    }

    pub(crate) fn growing(core: usize, max: usize) -> Self {
        Self {
            core,
            max,
            keep_alive: Duration::from_secs(60),
            core_timeout: false,
            capacity: None,
            order: Order::Fifo,
            policy: None,
            before_task: None,
            after_task: None,
            on_terminated: None,
            on_uncaught_panic: None,
            thread_factory: None,
            clock: None,
        }
    }

    pub(crate) fn keep_alive(self, keep_alive: Duration) -> Self {
        Self { keep_alive, ..self }
    }

    pub(crate) fn core_timeout(mut self) -> Self {
        self.core_timeout = true;
        self
    }

    pub(crate) fn queue(mut self, capacity: impl Into<Capacity>) -> Self {
        self.capacity = Some(capacity.into());
        self
    }

    pub(crate) fn hand_off(self) -> Self {
        self.queue(0)
    }

    pub(crate) fn by_priority(mut self) -> Self {
        self.order = Order::Priority;
        self
    }

    pub(crate) fn policy(mut self, policy: Policy) -> Self {
        self.policy = Some(policy);
        self
    }

    pub(crate) fn before_task(
        mut self,
        hook: impl Fn(Option<&str>) + Send + Sync + 'static,
    ) -> Self {
        self.before_task = Some(Arc::new(hook));
        self
    }

    pub(crate) fn after_task(
        mut self,
        hook: impl Fn(Option<&str>, Option<&Panic>) + Send + Sync + 'static,
    ) -> Self {
        self.after_task = Some(Arc::new(hook));
        self
    }

    pub(crate) fn on_terminated(mut self, hook: impl Fn(&Stats) + Send + Sync + 'static) -> Self {
        self.on_terminated = Some(Arc::new(hook));
        self
    }

    pub(crate) fn on_uncaught_panic(
        mut self,
        handler: impl Fn(&Panic) + Send + Sync + 'static,
    ) -> Self {
        self.on_uncaught_panic = Some(Arc::new(handler));
        self
    }

    pub(crate) fn thread_factory(
        mut self,
        factory: impl Fn() -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.thread_factory = Some(Arc::new(factory));
        self
    }
}

impl fmt::Debug for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup")
            .field("core", &self.core)
            .field("max", &self.max)
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}
