//! Core, max and keep-alive, and the rules that bind them.

use std::time::Duration;

use crate::available_parallelism;

/// What a pool above its core size tries first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Growth {
    /// Queue the task, and grow only when the queue is full, as the JDK does.
    #[default]
    QueueFirst,
    /// Unless a worker is idle, grow up to max, and queue only after that.
    ThreadsFirst,
}

/// How many workers a pool keeps, and for how long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// Below this many workers, every task starts a new one.
    pub core: usize,
    /// Submissions never start more workers than this.
    pub max: usize,
    /// How long a worker that the pool can spare stays idle before it exits.
    pub keep_alive: Duration,
    /// Whether the pool can spare workers at or below the core size too.
    pub core_timeout: bool,
    /// What a pool above its core size tries first.
    pub growth: Growth,
}

/// One change to a live pool's [`Sizes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resize {
    /// A new core size.
    Core(usize),
    /// A new max.
    Max(usize),
    /// Both at once, so that their order does not matter.
    Both {
        /// The new core size.
        core: usize,
        /// The new max.
        max: usize,
    },
    /// A new keep-alive.
    KeepAlive(Duration),
    /// Core time-out on or off.
    CoreTimeout(bool),
}

/// Sizes that no pool can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidSizes {
    /// Max is zero.
    #[error("max must be at least 1")]
    ZeroMax,
    /// Core is above max.
    #[error("core ({core}) must not be above max ({max})")]
    CoreAboveMax {
        /// The core size that was asked for.
        core: usize,
        /// The max that was asked for.
        max: usize,
    },
    /// Core time-out is on and keep-alive is zero.
    #[error("core time-out needs a keep-alive above zero")]
    ZeroKeepAlive,
}

impl Sizes {
    /// These sizes after `change`.
    ///
    /// # Errors
    ///
    /// If the result is not valid.
    pub fn after(mut self, change: Resize) -> Result<Self, InvalidSizes> {
        match change {
            Resize::Core(core) => self.core = core,
            Resize::Max(max) => self.max = max,
            Resize::Both { core, max } => (self.core, self.max) = (core, max),
            Resize::KeepAlive(keep_alive) => self.keep_alive = keep_alive,
            Resize::CoreTimeout(on) => self.core_timeout = on,
        }
        self.checked()
    }

    fn checked(self) -> Result<Self, InvalidSizes> {
        let Self { core, max, .. } = self;
        if max == 0 {
            Err(InvalidSizes::ZeroMax)
        } else if core > max {
            Err(InvalidSizes::CoreAboveMax { core, max })
        } else if self.core_timeout && self.keep_alive.is_zero() {
            Err(InvalidSizes::ZeroKeepAlive)
        } else {
            Ok(self)
        }
    }
}

/// What a builder has been told about sizes so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct SizeOptions {
    core: Option<usize>,
    max: Option<usize>,
    keep_alive: Option<Duration>,
    core_timeout: bool,
    growth: Growth,
}

impl SizeOptions {
    /// Fills in the defaults.
    ///
    /// # Errors
    ///
    /// If the result is not valid.
    pub fn resolve(self) -> Result<Sizes, InvalidSizes> {
        let default_core = || available_parallelism().min(self.max.unwrap_or(usize::MAX));
        let core = self.core.unwrap_or_else(default_core);
        let sizes = Sizes {
            core,
            max: self.max.unwrap_or(core.max(1)),
            keep_alive: self.keep_alive.unwrap_or(Duration::from_secs(60)),
            core_timeout: self.core_timeout,
            growth: self.growth,
        };
        sizes.checked()
    }
}

/// The builder calls of a pool that has a core size and a max.
pub trait ConfigureSizes: Sized {
    /// Where the builder keeps them.
    fn size_options(&mut self) -> &mut SizeOptions;

    /// Sets [`Sizes::core`]. The default is the machine's parallelism, but no more than max.
    #[doc(alias = "corePoolSize")]
    #[must_use]
    fn core(mut self, core: usize) -> Self {
        self.size_options().core = Some(core);
        self
    }

    /// Sets [`Sizes::max`]. The default is the core size, but at least 1.
    #[doc(alias = "maximumPoolSize")]
    #[must_use]
    fn max(mut self, max: usize) -> Self {
        self.size_options().max = Some(max);
        self
    }

    /// Sets [`Sizes::keep_alive`]. The default is a minute.
    #[doc(alias = "keepAliveTime")]
    #[must_use]
    fn keep_alive(mut self, keep_alive: Duration) -> Self {
        self.size_options().keep_alive = Some(keep_alive);
        self
    }

    /// Sets [`Sizes::core_timeout`]. The default is off.
    #[must_use]
    fn core_timeout(mut self, on: bool) -> Self {
        self.size_options().core_timeout = on;
        self
    }

    /// Sets [`Sizes::growth`].
    #[must_use]
    fn growth(mut self, growth: Growth) -> Self {
        self.size_options().growth = growth;
        self
    }
}
