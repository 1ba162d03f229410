//! The time that a round runs on.

use std::time::Duration;

use poollab_core::sync::thread::{JoinHandle, Unstarted};
use poollab_core::sync::{Clock, Instant, ManualClock};

/// The unit of delays, periods and short keep-alive times.
pub(super) const TICK: Duration = Duration::from_micros(200);
/// Longer than any round.
pub(super) const NEVER: Duration = Duration::from_secs(86_400);

/// Real time is counted in polls, so a machine that is suspended or overloaded gets longer.
const POLLS_TO_HANG: usize = 300_000;

#[derive(Clone, Debug)]
pub(super) enum Time {
    /// A hang shows at once, and no time-out can hide a lost wake-up.
    Manual(ManualClock),
    Real,
}

impl Time {
    fn clock(&self) -> Clock {
        match self {
            Self::Manual(clock) => Clock::Manual(clock.clone()),
            Self::Real => Clock::System,
        }
    }

    pub(super) fn now(&self) -> Instant {
        self.clock().now()
    }

    pub(super) fn tick(&self) {
        match self {
            Self::Manual(clock) => clock.advance(TICK),
            Self::Real => std::thread::yield_now(),
        }
    }

    pub(super) fn spawn(
        &self,
        name: String,
        body: impl FnOnce() + Send + 'static,
    ) -> JoinHandle<()> {
        let thread = Unstarted::new(self.clock()).name(name);
        thread
            .start(body)
            .expect("the system starts a client's thread")
    }

    /// Waits until `is_there`, and says whether it came to that. A manual clock asks only when
    /// every thread is at rest, and moves by at most `ticks`.
    pub(super) fn reaches(&self, ticks: usize, mut is_there: impl FnMut() -> bool) -> bool {
        match self {
            Self::Manual(clock) => (0..=ticks).any(|tick| {
                if tick > 0 {
                    clock.advance(TICK);
                }
                clock.settle().is_ok() && is_there()
            }),
            Self::Real => (0..POLLS_TO_HANG).any(|poll| {
                if poll > 0 {
                    std::thread::sleep(TICK);
                }
                is_there()
            }),
        }
    }

    /// Lets threads that belong to no pool of the round's reach their keep-alive time and exit.
    pub(super) fn run_out(&self) {
        if let Self::Manual(clock) = self {
            while clock.settle().is_ok() && clock.next_alarm().is_some() {
                clock.advance(NEVER);
            }
        }
    }
}
