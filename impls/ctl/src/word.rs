//! The `ctl` word: the run state and the worker count, in one integer.
//!
//! ```text
//!  31  29 28                           0
//! ┌──────┬──────────────────────────────┐     RUNNING -1   SHUTDOWN 0   STOP 1
//! │state │ workers                      │     TIDYING  2   TERMINATED 3
//! └──────┴──────────────────────────────┘
//! ```
//!
//! One compare-and-set checks both halves, so "add a worker if the pool is still running" and
//! "terminate if there are still no workers" need no lock. The count is of slots: it includes a
//! worker that is being started, and leaves out one that has decided to exit.
//!
//! | from | to | when |
//! | --- | --- | --- |
//! | RUNNING | SHUTDOWN | `shutdown` |
//! | RUNNING or SHUTDOWN | STOP | `shutdown_now` |
//! | SHUTDOWN | TIDYING | no workers, and an empty queue |
//! | STOP | TIDYING | no workers |
//! | TIDYING | TERMINATED | the `terminated` hook has ended |

use std::fmt;

use poollab_core::RunState;
use poollab_core::sync::VolatileI32;

// ANCHOR: word
const COUNT_BITS: u32 = i32::BITS - 3;
const COUNT_MASK: i32 = (1 << COUNT_BITS) - 1;

/// One reading of the word.
///
/// ```
/// use poollab_core::RunState;
/// use poollab_ctl::word::Ctl;
///
/// let ctl = Ctl::new(RunState::Running, 2);
/// assert_eq!(format!("{:032b}", ctl.bits()), "11100000000000000000000000000010");
/// assert!(ctl.is_running() && ctl.workers() == 2);
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ctl(i32);

impl Ctl {
    /// The most workers that the word can count. A higher max acts as this.
    pub const MAX_WORKERS: usize = COUNT_MASK as usize;

    /// Packs the two halves.
    ///
    /// # Panics
    ///
    /// If `workers` is above [`MAX_WORKERS`](Self::MAX_WORKERS).
    #[doc(alias = "ctlOf")]
    #[inline]
    pub const fn new(state: RunState, workers: usize) -> Self {
        assert!(workers <= Self::MAX_WORKERS, "would carry into the state");
        Self((state as i32 - 1) << COUNT_BITS | workers as i32)
    }

    /// The run state.
    #[doc(alias = "runStateOf")]
    pub fn state(self) -> RunState {
        RunState::ALL[((self.0 >> COUNT_BITS) + 1) as usize]
    }

    /// The worker count.
    #[doc(alias = "workerCountOf")]
    #[inline]
    pub fn workers(self) -> usize {
        (self.0 & COUNT_MASK) as usize
    }

    /// Whether the pool has reached `state`. The states ascend, so this needs no unpacking.
    #[doc(alias = "runStateAtLeast", alias = "runStateLessThan")]
    #[inline]
    pub fn is_at_least(self, state: RunState) -> bool {
        self.0 >= Self::new(state, 0).0
    }
    // ANCHOR_END: word

    /// Whether the pool accepts tasks, which is when the word is negative.
    #[doc(alias = "isRunning")]
    #[inline]
    pub fn is_running(self) -> bool {
        !self.is_at_least(RunState::Shutdown)
    }

    /// The word itself.
    pub fn bits(self) -> i32 {
        self.0
    }
}

impl fmt::Debug for Ctl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ctl({}, {} workers)", self.state(), self.workers())
    }
}

/// The word that a pool's threads share. Each `Err` holds a fresh reading.
pub(crate) struct AtomicCtl(VolatileI32);

impl AtomicCtl {
    pub(crate) fn new() -> Self {
        Self(VolatileI32::new(Ctl::new(RunState::Running, 0).0))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn get(&self) -> Ctl {
        Ctl(self.0.load())
    }

    #[track_caller]
    pub(crate) fn set(&self, new: Ctl) {
        self.0.store(new.0);
    }

    #[track_caller]
    pub(crate) fn compare_and_set(&self, seen: Ctl, new: Ctl) -> Result<(), Ctl> {
        self.0.compare_exchange(seen.0, new.0).map_err(Ctl)
    }

    #[track_caller]
    pub(crate) fn compare_and_increment_worker_count(&self, seen: Ctl) -> Result<(), Ctl> {
        self.compare_and_set(seen, Ctl::new(seen.state(), seen.workers() + 1))
    }

    #[track_caller]
    pub(crate) fn compare_and_decrement_worker_count(&self, seen: Ctl) -> Result<(), Ctl> {
        self.compare_and_set(seen, Ctl::new(seen.state(), seen.workers() - 1))
    }

    #[track_caller]
    pub(crate) fn decrement_worker_count(&self) {
        self.0.fetch_sub(1);
    }

    // ANCHOR: advance
    /// Moves to `target`, unless the pool is there or beyond (STATE-03).
    pub(crate) fn advance_run_state(&self, target: RunState) {
        let mut ctl = self.get();
        while !ctl.is_at_least(target) {
            match self.compare_and_set(ctl, Ctl::new(target, ctl.workers())) {
                Ok(()) => return,
                Err(fresh) => ctl = fresh,
            }
        }
    }
    // ANCHOR_END: advance
}

#[cfg(all(test, not(any(poollab_loom, poollab_shuttle))))]
mod tests {
    use super::*;

    #[test]
    fn the_states_have_the_jdks_bits() {
        let bits = RunState::ALL.map(|state| Ctl::new(state, 0).bits());
        assert_eq!(bits, [-1 << 29, 0, 1 << 29, 2 << 29, 3 << 29]);
    }

    #[test]
    fn neither_half_disturbs_the_other() {
        for state in RunState::ALL {
            for workers in [0, 1, Ctl::MAX_WORKERS] {
                let ctl = Ctl::new(state, workers);
                assert_eq!((ctl.state(), ctl.workers()), (state, workers));
                assert_eq!(ctl.is_running(), state == RunState::Running);
                for other in RunState::ALL {
                    assert_eq!(ctl.is_at_least(other), state >= other);
                }
            }
        }
    }

    #[test]
    #[should_panic = "would carry into the state"]
    fn the_count_cannot_overflow() {
        Ctl::new(RunState::Running, Ctl::MAX_WORKERS + 1);
    }

    #[test]
    fn advancing_keeps_the_count_and_fails_an_older_reservation() {
        let ctl = AtomicCtl::new();
        ctl.compare_and_increment_worker_count(ctl.get()).unwrap();
        let running = ctl.get();
        ctl.advance_run_state(RunState::Stop);
        ctl.advance_run_state(RunState::Shutdown);
        let refused = ctl.compare_and_increment_worker_count(running);
        assert_eq!(refused, Err(Ctl::new(RunState::Stop, 1)));
    }
}
