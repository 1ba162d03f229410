//! How many tasks a worker claims from the outside queue at once.
//!
//! A claim contends with the other workers, so tiny tasks are best taken by the dozen. But a batch
//! starts out of turn, so longer ones are best taken singly. The worker times its claims to tell.

use std::time::Duration;

use poollab_core::sync::{Instant, MODEL_CHECKED};

const LARGEST_BATCH: usize = 64;

/// Batches grow while they take less than this.
const BRISK: Duration = Duration::from_micros(50);

pub(super) struct Pace {
    limit: usize,
    largest: usize,
    /// When the last claim was made, if it left tasks behind.
    last_claim: Option<Instant>,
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
        }
    }

    #[inline]
    pub(super) fn limit(&self) -> usize {
        self.limit
    }

    /// Learns from a claim of `count` tasks. `has_more` says whether the queue still has any.
    #[inline]
    pub(super) fn record(&mut self, count: usize, has_more: impl FnOnce() -> bool) {
        if MODEL_CHECKED || self.largest == 1 {
            return;
        }
        if count < self.limit || !has_more() {
            (self.limit, self.last_claim) = (count, None);
            return;
        }
        let now = Instant::now();
        self.limit = match self.last_claim.replace(now) {
            Some(last) if now.since(last) < BRISK => (2 * count).min(self.largest),
            Some(_) => count.div_ceil(4),
            None => count,
        };
    }
}
