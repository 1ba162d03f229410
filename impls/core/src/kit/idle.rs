//! Where workers wait when a lock-free queue has nothing for them.
//!
//! An idle worker is *searching* (awake and looking) or *sleeping*. Waking one costs the waker
//! microseconds, so a producer does it only if nobody is searching. Two rules make that safe:
//!
//! 1. A searcher declares itself asleep and then looks once more. A producer publishes and then
//!    reads the counts. All four steps are volatile, so one of the two sees the other.
//! 2. Many producers may have relied on one searcher. So the last to stop searching wakes another
//!    if work remains.

use std::sync::LazyLock;

use crossbeam_utils::CachePadded;

use crate::available_parallelism;
use crate::sync::thread::{self, Thread};
use crate::sync::{Backoff, Deadline, Mutex, VolatileU64, WaitError};

/// How many workers of a pool may search at once. With only one, each small group of tasks would
/// pay to wake the second. With more than the cores, they would only get in each other's way.
static SEARCHERS: LazyLock<u64> = LazyLock::new(|| available_parallelism() as u64);

/// One reading: sleepers in the top half, searchers in the bottom.
#[derive(Clone, Copy)]
struct Counts(u64);

impl Counts {
    const SEARCHER: u64 = 1;
    const SLEEPER: u64 = 1 << 32;
    const FALL_ASLEEP: u64 = Self::SLEEPER - Self::SEARCHER;

    fn searching(self) -> u64 {
        self.0 % Self::SLEEPER
    }

    fn sleeping(self) -> u64 {
        self.0 / Self::SLEEPER
    }

    /// Whether new work would go unnoticed by workers that could take it.
    fn all_asleep(self) -> bool {
        self.searching() == 0 && self.sleeping() > 0
    }
}

/// The idle workers of a pool.
#[derive(Debug, Default)]
pub struct Idle {
    counts: CachePadded<VolatileU64>,
    /// The newest is woken first: its cache is warm, and the others get to reach their keep-alive.
    sleepers: Mutex<Vec<Thread>>,
}

impl Idle {
    /// Nobody idle yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many workers are inside [`wait`](Self::wait).
    #[inline]
    pub fn count(&self) -> usize {
        let counts = Counts(self.counts.load());
        (counts.searching() + counts.sleeping()) as usize
    }

    /// Whether any of them is asleep.
    #[inline]
    pub fn has_sleepers(&self) -> bool {
        Counts(self.counts.load()).sleeping() > 0
    }

    // ANCHOR: notify
    /// Makes sure that an idle worker, if there is one, looks for work, and says whether there was.
    ///
    /// Call it after publishing work with a volatile write.
    #[inline]
    pub fn notify(&self) -> bool {
        let counts = Counts(self.counts.load());
        if counts.all_asleep() {
            self.wake_one();
        }
        counts.0 != 0
    }

    #[cold]
    fn wake_one(&self) {
        let mut sleepers = self.sleepers.lock();
        if Counts(self.counts.load()).all_asleep() {
            let sleeper = sleepers.pop().expect("sleepers are counted under the lock");
            // It counts as searching from now, so that the next producer wakes nobody.
            self.counts.fetch_sub(Counts::FALL_ASLEEP);
            drop(sleepers);
            sleeper.unpark();
        }
    }
    // ANCHOR_END: notify

    /// Makes every idle worker look again.
    pub fn notify_all(&self) {
        let sleepers = self.sleepers.lock().clone();
        sleepers.iter().for_each(Thread::unpark);
    }

    /// Waits until `find` gives something. `ready` says whether it would, and takes nothing.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted or `deadline` passes first.
    pub fn wait<T>(
        &self,
        deadline: Deadline,
        mut find: impl FnMut() -> Option<T>,
        ready: impl Fn() -> bool,
    ) -> Result<T, WaitError> {
        let others = Counts(self.counts.fetch_add(Counts::SEARCHER));
        let mut backoff = (others.searching() < *SEARCHERS).then(Backoff::new);
        let outcome = loop {
            if let Some(found) = find() {
                break Ok(found);
            }
            if let Err(error) = WaitError::check(deadline) {
                break Err(error);
            }
            if !backoff.as_mut().is_some_and(Backoff::snooze) {
                self.sleep(deadline, &ready);
                // If another took what it was woken for, more is likely to follow.
                backoff = Some(Backoff::new());
            }
        };
        self.counts.fetch_sub(Counts::SEARCHER);
        // GUARD-20: rule 2. Without it, a task waits behind a long one while a worker sleeps.
        if ready() {
            self.notify();
        }
        outcome
    }

    // ANCHOR: sleep
    fn sleep(&self, deadline: Deadline, ready: &dyn Fn() -> bool) {
        let caller = thread::current();
        let mut sleepers = self.sleepers.lock();
        sleepers.push(caller.clone());
        self.counts.fetch_add(Counts::FALL_ASLEEP);
        drop(sleepers);
        // GUARD-17: rule 1. Without it, work that came since the last look wakes nobody.
        if !ready() {
            thread::park_until(deadline);
        }
        let mut sleepers = self.sleepers.lock();
        if let Some(place) = sleepers.iter().rposition(|sleeper| *sleeper == caller) {
            sleepers.remove(place);
            self.counts.fetch_sub(Counts::FALL_ASLEEP);
        }
    }
    // ANCHOR_END: sleep
}
