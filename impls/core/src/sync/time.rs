//! Points in time that work on any [`Clock`](super::Clock).

use std::ops::Add;
use std::time::Duration;

use super::thread;

/// A reading of some clock. Arithmetic saturates, so a huge delay just means "not in our time".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant {
    nanos: u64,
}

impl Instant {
    /// Reads the calling thread's clock.
    pub fn now() -> Self {
        thread::with_current(|thread| thread.clock().now())
    }

    /// The time from `earlier` to `self`, or zero if `earlier` is later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.nanos.saturating_sub(earlier.nanos))
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        let duration = u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX);
        Self {
            nanos: self.nanos.saturating_add(duration),
        }
    }
}

/// When a wait gives up, by the waiting thread's clock. Sooner deadlines order first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deadline {
    /// At this instant.
    At(Instant),
    /// The wait has no limit.
    Never,
}

impl Deadline {
    /// `limit` from now.
    pub fn after(limit: Duration) -> Self {
        Self::At(Instant::now() + limit)
    }

    /// Whether the time is up.
    #[inline]
    pub fn has_passed(self) -> bool {
        matches!(self, Self::At(at) if at <= Instant::now())
    }
}

impl From<Option<Duration>> for Deadline {
    fn from(limit: Option<Duration>) -> Self {
        limit.map_or(Self::Never, Self::after)
    }
}
