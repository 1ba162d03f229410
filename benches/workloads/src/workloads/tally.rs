//! Finds out when tasks are done, and whether all ran, at almost no cost to them.
//!
//! A shared counter would cost more than the fastest pools do. So each thread adds to a counter
//! of its own, on its own cache line, and the waiter sums them now and then.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use std::{ptr, thread};

use crossbeam_utils::CachePadded;

/// Looking more often would take a core from the pool.
const POLL: Duration = Duration::from_micros(200);

type Count = Arc<CachePadded<AtomicU64>>;

/// A checksum of the tasks that have run. Task `n` adds `n + 1`.
#[derive(Default)]
pub(crate) struct Tally(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    /// The counters of live threads, by address.
    live: BTreeMap<usize, Count>,
    /// What was counted by threads that have ended or moved on to another tally.
    retired: u64,
}

/// One thread's part of a tally.
struct Counter {
    tally: &'static Tally,
    count: Count,
}

thread_local! {
    static COUNTER: RefCell<Option<Counter>> = const { RefCell::new(None) };
}

impl Tally {
    /// Leaks a few bytes, so that a task can refer to its tally without counting references.
    pub(crate) fn new() -> &'static Self {
        Box::leak(Box::default())
    }

    /// The near-empty task: 16 bytes that record task `number`.
    pub(crate) fn task(&'static self, number: u64) -> impl FnOnce() + Send + 'static {
        move || self.record(number)
    }

    #[inline]
    pub(crate) fn record(&'static self, number: u64) {
        COUNTER.with_borrow_mut(|counter| {
            let count = match counter {
                Some(counter) if ptr::eq(counter.tally, self) => &counter.count,
                _ => &counter.insert(self.enrol()).count,
            };
            // ORDERING: only this thread writes the count, so it needs no read-modify-write.
            // Release pairs with the Acquire in `total`: a counted task's deeds are visible.
            count.store(count.load(Relaxed) + number + 1, Release);
        });
    }

    /// Waits until the tasks numbered below `tasks` have run.
    pub(crate) fn wait_for(&self, tasks: u64, patience: Duration) {
        let expected = checksum(0..tasks);
        // Polls are counted, so that time spent suspended does not use up our patience.
        let mut polls = 0..patience.div_duration_f64(POLL) as u64;
        while self.total() < expected && polls.next().is_some() {
            thread::sleep(POLL);
        }
        self.assert_ran(0..tasks);
    }

    /// Checks that these tasks have run, and no others.
    pub(crate) fn assert_ran(&self, tasks: Range<u64>) {
        let (total, expected) = (self.total(), checksum(tasks));
        assert!(
            total >= expected,
            "some tasks never ran: checksum {total}, not {expected}"
        );
        assert!(
            total == expected,
            "too many tasks ran: checksum {total}, not {expected}"
        );
    }

    pub(crate) fn total(&self) -> u64 {
        let counts = self.counts();
        counts.retired
            + counts
                .live
                .values()
                .map(|count| count.load(Acquire))
                .sum::<u64>()
    }

    #[cold]
    fn enrol(&'static self) -> Counter {
        let count = Count::default();
        self.counts()
            .live
            .insert(Arc::as_ptr(&count).addr(), Arc::clone(&count));
        Counter { tally: self, count }
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        let mut counts = self.tally.counts();
        counts.retired += self.count.load(Relaxed);
        counts.live.remove(&Arc::as_ptr(&self.count).addr());
        if counts.live.is_empty() {
            // An emptied map keeps its root node, which would leak with the tally.
            counts.live = BTreeMap::new();
        }
    }
}

/// What these tasks add to a tally.
pub(crate) fn checksum(tasks: Range<u64>) -> u64 {
    let up_to = |n: u64| n * (n + 1) / 2;
    up_to(tasks.end) - up_to(tasks.start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(tasks: &[u64]) -> &'static Tally {
        let tally = Tally::new();
        for &number in tasks {
            thread::spawn(tally.task(number)).join().unwrap();
        }
        tally
    }

    #[test]
    fn it_keeps_the_counts_of_threads_that_ended_or_moved_on() {
        let tally = after(&[0, 2]);
        tally.record(1);
        Tally::new().record(7);
        tally.wait_for(3, Duration::ZERO);
    }

    #[test]
    #[should_panic = "never ran"]
    fn a_lost_task_is_noticed() {
        after(&[1, 2]).wait_for(3, POLL);
    }

    #[test]
    #[should_panic = "too many"]
    fn a_task_that_should_not_have_run_is_noticed() {
        after(&[0, 1, 2]).assert_ran(1..3);
    }
}
