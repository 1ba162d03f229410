//! How much a pool can hold.

use std::fmt;
use std::num::NonZero;

/// How many tasks a queue holds unless you say otherwise.
pub const DEFAULT_QUEUE_CAPACITY: usize = 65_536;

/// How many threads a pool that grows freely allows unless you say otherwise.
///
/// Linux's default limits give out near 16,000, where starting one more can abort the process.
pub const DEFAULT_THREAD_LIMIT: usize = 12_000;

/// How many threads can run at once here, or 1 if the system will not say.
pub fn available_parallelism() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// How many tasks a queue holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Capacity {
    /// Exactly this many. Zero is a hand-off: a task goes straight to a worker, or nowhere.
    Bounded(usize),
    /// As many as fit in memory.
    Unbounded,
}

impl Capacity {
    /// How many more fit beside `queued`, or `None` if there is no bound.
    #[doc(alias = "remainingCapacity")]
    #[inline]
    pub fn room(self, queued: usize) -> Option<usize> {
        match self {
            Self::Bounded(capacity) => Some(capacity.saturating_sub(queued)),
            Self::Unbounded => None,
        }
    }

    /// Whether no more fit beside `queued`.
    #[inline]
    pub fn is_full(self, queued: usize) -> bool {
        self.room(queued) == Some(0)
    }
}

impl Default for Capacity {
    fn default() -> Self {
        Self::Bounded(DEFAULT_QUEUE_CAPACITY)
    }
}

impl From<usize> for Capacity {
    fn from(capacity: usize) -> Self {
        Self::Bounded(capacity)
    }
}

/// The bounds that a pool works within.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The core size, for a pool that has one.
    pub core: Option<usize>,
    /// The most workers that submissions can start.
    pub max: usize,
    /// The most tasks that can wait.
    pub queue: Capacity,
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(core) = self.core {
            write!(f, "core {core}, ")?;
        }
        write!(f, "max {}, ", self.max)?;
        match self.queue {
            Capacity::Bounded(capacity) => write!(f, "queue capacity {capacity}"),
            Capacity::Unbounded => write!(f, "unbounded queue"),
        }
    }
}
