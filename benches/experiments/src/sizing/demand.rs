//! A load, and the sums that follow from it alone.

use std::time::Duration;

use poollab_bench::machine;
use serde::Serialize;

use super::{BadInput, as_millis};

const LONGEST: Duration = Duration::from_secs(3600);

/// The latency that is assumed is never less than this.
const PROMPT: Duration = Duration::from_millis(100);

/// A load, the machine that it runs on, and what is asked of the pool.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Demand {
    /// How long a task uses a core: more than zero, and up to an hour.
    #[serde(rename = "compute_ms", serialize_with = "as_millis")]
    pub compute: Duration,
    /// How long it then waits for a downstream: up to an hour.
    #[serde(rename = "wait_ms", serialize_with = "as_millis")]
    pub wait: Duration,
    /// The tasks that arrive each second, at random: from one a day to ten million.
    #[serde(rename = "rate_per_second")]
    pub rate: f64,
    /// From 1 to 4,096.
    pub cores: usize,
    /// The share of the cores that the pool should keep to: from 0.01 to 1.
    pub utilisation: f64,
    /// The p99 to meet, from arrival to the end of the task. [`Advice`](super::Advice) has the one
    /// that was used.
    #[serde(skip)]
    pub latency: Option<Duration>,
    /// Tasks that may arrive all at once, on top of the rate: up to 100,000.
    pub burst: usize,
    /// How many tasks the downstream serves at once, if it has a limit.
    pub connections: Option<usize>,
}

impl Demand {
    /// The share of the cores to use, unless another is given.
    pub const UTILISATION: f64 = 0.8;

    /// A steady load on this machine's cores.
    pub fn new(compute: Duration, wait: Duration, rate: f64) -> Self {
        Self {
            compute,
            wait,
            rate,
            cores: machine::cores(),
            utilisation: Self::UTILISATION,
            latency: None,
            burst: 0,
            connections: None,
        }
    }

    pub(super) fn validate(&self) -> Result<(), BadInput> {
        let times = [self.compute, self.wait, self.latency.unwrap_or_default()];
        let rules = [
            (
                !self.compute.is_zero(),
                "the compute time must be above zero, since the formula divides by it; for a task \
                 that only waits, try 50us",
            ),
            (
                times.iter().all(|&time| time <= LONGEST),
                "the compute time, the wait and the latency must each be an hour at most",
            ),
            (
                self.latency != Some(Duration::ZERO),
                "the latency must be above zero",
            ),
            (
                (1.0 / 86_400.0..=1e7).contains(&self.rate),
                "the rate must be from one a day to ten million a second",
            ),
            (
                (1..=4096).contains(&self.cores),
                "the cores must be from 1 to 4096",
            ),
            (
                (0.01..=1.0).contains(&self.utilisation),
                "the utilisation must be from 0.01 to 1, or from 1% to 100%",
            ),
            (
                self.burst <= 100_000,
                "a burst must be 100000 tasks at most",
            ),
            (
                self.connections != Some(0),
                "the connections must be at least 1",
            ),
        ];
        match rules.into_iter().find(|(kept, _)| !kept) {
            Some((_, rule)) => Err(BadInput(rule.into())),
            None => Ok(()),
        }
    }

    /// How long a task holds a worker, if nothing is in its way.
    pub(super) fn task(&self) -> Duration {
        self.compute + self.wait
    }

    // ANCHOR: rates
    /// Little's law: the workers that are busy, on average.
    pub(super) fn busy(&self) -> f64 {
        self.rate * self.task().as_secs_f64()
    }

    /// The tasks that `threads` can finish in a second, unless the cores or the connections give
    /// out first.
    pub(super) fn top_rate(&self, threads: usize) -> f64 {
        let by_threads = threads as f64 / self.task().as_secs_f64();
        let by_cores = self.cores as f64 / self.compute.as_secs_f64();
        let by_connections = (self.connections).map(|n| n as f64 / self.wait.as_secs_f64());
        (by_threads.min(by_cores)).min(by_connections.unwrap_or(f64::INFINITY))
    }
    // ANCHOR_END: rates

    /// The cores that are computing, on average.
    pub(super) fn cores_needed(&self) -> f64 {
        self.rate * self.compute.as_secs_f64()
    }

    /// The threads that it takes to keep every connection in use.
    pub(super) fn threads_for_connections(&self) -> Option<usize> {
        let connections = self.connections.filter(|_| !self.wait.is_zero())?;
        let threads = connections as f64 * self.task().div_duration_f64(self.wait);
        Some(super::round_up(threads))
    }

    /// The time that `threads` take over the burst, up to a day.
    pub(super) fn burst_time(&self, threads: usize) -> Duration {
        Duration::from_secs_f64(self.burst as f64 / self.top_rate(threads)).min(24 * LONGEST)
    }

    /// The latency to meet with a pool of `max`. Unless one was given, it is a lenient one.
    pub(super) fn latency_for(&self, max: usize) -> Duration {
        let lenient = (2 * self.task()).max(PROMPT) + 2 * self.burst_time(max);
        self.latency.unwrap_or(lenient)
    }
}
