//! Computation of a known length.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// A fixed amount of arithmetic.
///
/// Spinning on the clock would be simpler, but a task that lost its core would then seem to be
/// working all the while.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    steps: u64,
}

impl Work {
    /// As much as a core of this machine now does in `time`. Finding out takes under a millisecond.
    pub fn lasting(time: Duration) -> Self {
        let trial = Self { steps: 20_000 };
        let timings = (0..8).map(|_| {
            let start = Instant::now();
            trial.run();
            start.elapsed()
        });
        let quickest = timings.min().expect("there were trials");
        let steps = trial.steps as f64 * time.div_duration_f64(quickest);
        Self {
            steps: steps.round() as u64,
        }
    }

    /// Does it. Each step of this xorshift needs the last, so none can be skipped or overlapped.
    #[inline(never)]
    pub fn run(self) {
        let mut x = black_box(1u64);
        for _ in 0..self.steps {
            x ^= x << 13;
            x ^= x >> 7;
            x ^= x << 17;
        }
        black_box(x);
    }
}
