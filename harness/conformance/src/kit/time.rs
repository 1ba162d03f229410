//! How a case waits: exactly on a manual clock, and by polling for a pool that cannot use one.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::Panic;
use poollab_core::sync::thread::Unstarted;
use poollab_core::sync::{Clock, ManualClock, Mutex};

use super::{Check, Mismatch};

/// Real time is counted in ticks, so a machine that is suspended or overloaded gets longer.
const TICK: Duration = Duration::from_millis(1);
/// How long nothing must change for a pool on real time to count as being at rest.
const TICKS_AT_REST: usize = 25;
/// How long such a pool may take to get there.
const TICKS_TO_REST: usize = 3_000;
/// How long a whole case may take on it.
const TICKS_TO_FINISH: usize = 2 * TICKS_TO_REST;

/// The time that a case runs on.
#[derive(Clone)]
pub(crate) enum Time {
    Manual(ManualClock),
    Real,
}

impl Time {
    pub(crate) fn clock(&self) -> Clock {
        match self {
            Self::Manual(clock) => Clock::Manual(clock.clone()),
            Self::Real => Clock::System,
        }
    }

    /// Waits for every other thread to come to rest. Real time cannot tell when that is, so it
    /// waits until `is_there` has held for a while, or until it seems that it never will.
    #[track_caller]
    pub(crate) fn settle(&self, is_there: impl Fn() -> bool) -> Check {
        if let Self::Manual(clock) = self {
            return Ok(clock.settle()?);
        }
        let mut held = 0;
        poll(TICKS_TO_REST, || {
            held = if is_there() { held + 1 } else { 0 };
            held == TICKS_AT_REST
        });
        Ok(())
    }

    pub(crate) fn advance(&self, by: Duration) {
        match self {
            Self::Manual(clock) => clock.advance(by),
            Self::Real => std::thread::sleep(by),
        }
    }

    /// Runs `step` on a thread of its own, and gives up on it if it hangs. A manual clock shows
    /// a hang at once: every thread is parked, and nobody is left to wake one.
    pub(crate) fn supervise<T: Send + 'static>(
        &self,
        goal: &str,
        step: impl FnOnce() -> T + Send + 'static,
    ) -> Check<T> {
        let outcome = Arc::new(Mutex::new(None));
        let theirs = Arc::clone(&outcome);
        Unstarted::new(self.clock()).start(move || {
            let outcome = Panic::catch(step);
            *theirs.lock() = Some(outcome);
        })?;
        let hang = match self {
            Self::Manual(clock) => match clock.settle() {
                Ok(()) => "it hung, with every thread parked".to_owned(),
                Err(unsettled) => format!("it hung: {unsettled}"),
            },
            Self::Real => {
                poll(TICKS_TO_FINISH, || outcome.lock().is_some());
                "it hung".to_owned()
            }
        };
        let outcome = outcome.lock().take();
        match outcome {
            Some(Ok(value)) => Ok(value),
            Some(Err(panic)) => Err(Mismatch::at(None, goal, format!("it {panic}"))),
            None => Err(Mismatch::at(None, goal, hang)),
        }
    }
}

fn poll(ticks: usize, mut is_done: impl FnMut() -> bool) {
    for _ in 0..ticks {
        if is_done() {
            return;
        }
        std::thread::sleep(TICK);
    }
}
