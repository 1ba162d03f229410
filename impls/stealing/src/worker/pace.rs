//! When a worker claims from the outside queue, and how many tasks at once.
//!
//! A claim contends with the other workers, so tiny tasks are best taken by the dozen. But a batch
//! starts out of turn, and another worker has to steal to get a share of it. So a batch grows only
//! while its tasks prove short, and while many more wait behind it.

use std::time::Duration;

use poollab_core::Task;
use poollab_core::kit::Ring;
use poollab_core::sync::{Instant, MODEL_CHECKED};

const LARGEST_BATCH: usize = 64;

/// Batches grow while they take less than this.
const BRISK: Duration = Duration::from_micros(50);

/// A queue is deep if it holds this many batches.
const DEEP: usize = 8;

pub(super) struct Pace {
    limit: usize,
    largest: usize,
    /// When the last claim was made, if it left a deep queue.
    last_claim: Option<Instant>,
    head_start: HeadStart,
}

impl Pace {
    pub(super) fn new(capacity: usize) -> Self {
        // A batch frees its slots before its tasks start. A small queue should mean what it says.
        let largest = (capacity / LARGEST_BATCH).clamp(1, LARGEST_BATCH);
        Self {
            // A checker needs to see batches, and must not depend on real time.
            limit: if MODEL_CHECKED { largest.min(2) } else { 1 },
            largest,
            last_claim: None,
            head_start: HeadStart::default(),
        }
    }

    /// How many tasks to claim now. It may first wait for a moment.
    #[inline]
    pub(super) fn next_claim(&mut self, queue: &Ring<Task>) -> usize {
        if self.head_start.is_due {
            self.head_start.give(queue);
        }
        self.limit
    }

    /// Learns from a claim of `count` tasks.
    #[inline]
    pub(super) fn record(&mut self, count: usize, queue: &Ring<Task>) {
        if MODEL_CHECKED || self.largest == 1 {
            return;
        }
        if count == 1 && !queue.seems_to_hold(1) {
            (self.limit, self.last_claim) = (1, None);
        } else if !queue.seems_to_hold(DEEP * count) {
            (self.limit, self.last_claim) = (count.div_ceil(2), None);
            self.head_start.consider();
        } else {
            let now = Instant::now();
            self.limit = match self.last_claim.replace(now) {
                Some(last) if now.since(last) < BRISK => (2 * count).min(self.largest),
                Some(_) => count.div_ceil(4),
                None => count,
            };
        }
    }
}

/// On a quick producer's heels, every task costs both threads a cache miss. So a worker that finds
/// only a few lets it get ahead. If few more come, it waits twice as many claims to try that again.
#[derive(Default)]
struct HeadStart {
    is_due: bool,
    claims_to_skip: u32,
    /// What `claims_to_skip` starts from.
    interval: u32,
}

impl HeadStart {
    /// Less than it takes to wake a worker.
    const LENGTH: Duration = Duration::from_micros(20);
    const LONGEST_INTERVAL: u32 = 4096;

    #[inline]
    fn consider(&mut self) {
        self.is_due = self.claims_to_skip == 0;
        self.claims_to_skip = self.claims_to_skip.saturating_sub(1);
    }

    #[cold]
    fn give(&mut self, queue: &Ring<Task>) {
        let has_paid = queue.let_fill(Self::LENGTH) >= 2 * LARGEST_BATCH;
        self.interval = if has_paid {
            0
        } else {
            (2 * self.interval + 1).min(Self::LONGEST_INTERVAL)
        };
        (self.is_due, self.claims_to_skip) = (false, self.interval);
    }
}

#[cfg(test)]
mod tests {
    use poollab_core::DEFAULT_QUEUE_CAPACITY;
    use poollab_core::sync::ManualClock;

    use super::*;

    fn queue_of(tasks: usize) -> Ring<Task> {
        let queue = Ring::new(DEFAULT_QUEUE_CAPACITY).unwrap();
        (0..tasks).for_each(|_| _ = queue.push(Task::from(|| ())).unwrap());
        queue
    }

    /// The size of each claim, until `tasks` that take `each` are gone.
    fn claims(tasks: usize, each: Duration) -> Vec<usize> {
        let clock = ManualClock::new();
        let own = clock.clone();
        let worker = clock.spawn(move || {
            let (queue, mut pace) = (queue_of(tasks), Pace::new(DEFAULT_QUEUE_CAPACITY));
            let mut claims = Vec::new();
            while let count @ 1.. = queue.try_pop_batch(pace.next_claim(&queue), drop) {
                pace.record(count, &queue);
                own.advance(each * count as u32);
                claims.push(count);
            }
            claims
        });
        worker.join().unwrap()
    }

    #[test]
    fn batches_of_tiny_tasks_grow_but_take_at_most_a_quarter_of_the_queue() {
        let claims = claims(2000, Duration::ZERO);
        assert_eq!(claims[..9], [1, 1, 2, 4, 8, 16, 32, 64, 64]);
        let mut queued = 2000;
        for claim in claims {
            assert!(claim == 1 || claim <= queued / 4, "{claim} of {queued}");
            queued -= claim;
        }
    }

    #[test]
    fn long_tasks_and_small_groups_are_claimed_singly() {
        assert_eq!(claims(100, BRISK), [1; 100]);
        assert_eq!(claims(DEEP, Duration::ZERO), [1; DEEP]);
    }

    #[test]
    fn head_starts_that_bring_nothing_grow_rare() {
        let (queue, mut head_start) = (queue_of(0), HeadStart::default());
        let given = (0..100).filter(|_| {
            head_start.consider();
            head_start.is_due.then(|| head_start.give(&queue)).is_some()
        });
        assert_eq!(Vec::from_iter(given), [0, 2, 6, 14, 30, 62]);
    }
}
