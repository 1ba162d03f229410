//! Waiting briefly without parking.

use std::hint;
use std::time::Duration;

use super::crowding::{Concern, yield_unless_crowded};
use super::{Clock, MODEL_CHECKED, thread};

/// A short wait for something that is probably about to happen.
///
/// Waking a parked thread takes tens of microseconds, so it pays to look for about that long
/// first. The first steps spin. The rest yield, in case the awaited thread needs this core.
#[derive(Debug, Default)]
pub struct Backoff {
    steps: u32,
    concern: Concern,
}

impl Backoff {
    const SPINS: u32 = 24;
    const YIELDS: u32 = 48;

    /// A wait that has not begun.
    pub fn new() -> Self {
        Self::default()
    }

    /// A wait that only yields, for when the awaited thread is known to be slow.
    pub fn yielding() -> Self {
        Self {
            steps: Self::SPINS,
            concern: Concern::Throughput,
        }
    }

    /// Stays out of the way for `duration` of real time, unseen by clocks and interrupts.
    pub(crate) fn pause(duration: Duration) {
        /// A timer overshoots by about twice this. But a thread that only yields still looks busy,
        /// so the system may leave it a core and make two working threads share one.
        const WORTH_A_TIMER: Duration = Duration::from_micros(25);
        if MODEL_CHECKED {
            return;
        }
        if duration >= WORTH_A_TIMER {
            return std::thread::sleep(duration);
        }
        let end = Clock::System.now() + duration;
        while Clock::System.now() < end {
            thread::yield_now();
        }
    }

    /// Whether it is time to park.
    ///
    /// A model checker parks at once: looking again adds schedules and no behaviour.
    #[inline]
    pub fn is_spent(&self) -> bool {
        MODEL_CHECKED || self.steps == Self::SPINS + Self::YIELDS
    }

    // ANCHOR: snooze
    /// Waits one step, or returns `false` if it is time to park.
    #[inline]
    #[must_use]
    pub fn snooze(&mut self) -> bool {
        if self.is_spent() {
            return false;
        }
        if self.steps < Self::SPINS {
            hint::spin_loop();
        } else if !yield_unless_crowded(self.concern) {
            self.steps = Self::SPINS + Self::YIELDS;
            return false;
        }
        self.steps += 1;
        true
    }
    // ANCHOR_END: snooze
}
