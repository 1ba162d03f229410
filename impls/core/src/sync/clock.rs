//! The system's clock, and one that tests move by hand.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fmt, mem};

use super::thread::{self, JoinHandle, Thread, Unstarted};
use super::{Instant, MODEL_CHECKED, Mutex, backend};

/// Where a thread gets the time. A thread keeps one clock for life.
#[derive(Clone, Debug, Default)]
pub enum Clock {
    /// Real time. Under a model checker it stands still, so a lost wake-up shows as a deadlock.
    #[default]
    System,
    /// Time that moves only when told to.
    Manual(ManualClock),
}

impl Clock {
    /// The calling thread's clock.
    pub fn current() -> Self {
        thread::with_current(|thread| thread.clock().clone())
    }

    /// Reads the clock.
    pub fn now(&self) -> Instant {
        static EPOCH: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);
        match self {
            Self::System if MODEL_CHECKED => Instant::default(),
            Self::System => Instant::default() + EPOCH.elapsed(),
            Self::Manual(clock) => clock.now(),
        }
    }
}

/// A clock that moves only when told to, and that knows when all of its threads are parked.
///
/// Give it to a pool's builder and the pool's threads run on it, as do threads that they spawn.
/// A thread counts as parked only while it waits through this facade.
///
/// ```
/// use poollab_core::sync::{ManualClock, thread};
/// use std::time::Duration;
///
/// let clock = ManualClock::new();
/// let sleeper = clock.spawn(|| thread::sleep(Duration::from_secs(3600)));
/// clock.settle()?;
/// clock.advance(Duration::from_secs(3600));
/// assert_eq!(sleeper.join()?, Ok(()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct ManualClock(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    one_stopped: backend::Condvar,
}

#[derive(Default)]
struct State {
    now: Instant,
    /// Threads that can move. Whoever starts or wakes one counts it, so none is missed in between.
    moving: usize,
    alarms: BTreeMap<Alarm, Thread>,
    alarms_set: u64,
}

/// A parked thread's wake-up time, and a number that tells equal times apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Alarm(Instant, u64);

/// Some thread kept running, or blocked outside the facade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{moving} thread(s) had not parked after a minute")]
pub struct Unsettled {
    moving: usize,
}

impl ManualClock {
    /// A clock at zero, with no threads.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the clock.
    pub fn now(&self) -> Instant {
        self.0.state.lock().now
    }

    /// Moves time forward in one jump, and wakes every thread whose deadline it reaches.
    pub fn advance(&self, by: Duration) {
        let due = {
            let mut state = self.0.state.lock();
            state.now = state.now + by;
            // The wake-ups below are pending until they are made.
            state.moving += 1;
            let now = Alarm(state.now, u64::MAX);
            let later = state.alarms.split_off(&now);
            mem::replace(&mut state.alarms, later)
        };
        due.values().for_each(Thread::unpark);
        self.count_stopped();
    }

    /// When the first sleeping thread is due to wake, if any is.
    pub fn next_alarm(&self) -> Option<Instant> {
        self.0
            .state
            .lock()
            .alarms
            .keys()
            .next()
            .map(|alarm| alarm.0)
    }

    /// Waits until every other thread on this clock is parked with no wake-up pending, or gone.
    ///
    /// # Errors
    ///
    /// If that takes a minute of real time.
    pub fn settle(&self) -> Result<(), Unsettled> {
        let give_up = Clock::System.now() + Duration::from_secs(60);
        let caller = usize::from(self.is_current());
        let mut state = self.0.state.lock();
        while state.moving > caller {
            let left = give_up.since(Clock::System.now());
            if left.is_zero() {
                let moving = state.moving - caller;
                return Err(Unsettled { moving });
            }
            state = state.block_on(&self.0.one_stopped, Some(left));
        }
        Ok(())
    }

    /// Starts a thread on this clock.
    ///
    /// # Panics
    ///
    /// If the system cannot start a thread.
    pub fn spawn<T: Send + 'static>(
        &self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        Unstarted::new(Clock::Manual(self.clone())).start_or_panic(body)
    }

    fn is_current(&self) -> bool {
        matches!(Clock::current(), Clock::Manual(clock) if Arc::ptr_eq(&clock.0, &self.0))
    }

    pub(super) fn count_moving(&self) {
        self.0.state.lock().moving += 1;
    }

    pub(super) fn count_stopped(&self) {
        self.0.state.lock().moving -= 1;
        self.0.one_stopped.notify_all();
    }

    /// Arranges to unpark `thread` at `at`, unless that time has come.
    pub(super) fn set_alarm(&self, at: Instant, thread: &Thread) -> Option<Alarm> {
        let mut state = self.0.state.lock();
        (state.now < at).then(|| {
            state.alarms_set += 1;
            let alarm = Alarm(at, state.alarms_set);
            state.alarms.insert(alarm, thread.clone());
            alarm
        })
    }

    pub(super) fn clear_alarm(&self, alarm: Alarm) {
        self.0.state.lock().alarms.remove(&alarm);
    }
}

impl fmt::Debug for ManualClock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ManualClock").finish_non_exhaustive()
    }
}
