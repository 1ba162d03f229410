//! When the tasks of an open load are due.

use std::iter;
use std::time::Duration;

/// Times since the start of a run, in order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Arrivals(Vec<Duration>);

impl Arrivals {
    /// `rate` a second, each independent of the others, as requests from the public are.
    ///
    /// It is a Poisson process with its count fixed, so a short run still has the rate asked for.
    pub(crate) fn random(rate: f64, length: Duration, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = (rate * length.as_secs_f64()).ceil() as usize;
        Self::sorted((0..count).map(|_| length.mul_f64(random.f64())))
    }

    /// `count` tasks, `gap` apart.
    pub(crate) fn evenly(count: usize, gap: Duration) -> Self {
        Self::sorted((0..count).map(|n| gap * n as u32))
    }

    pub(crate) fn at_once(count: usize) -> Self {
        Self::evenly(count, Duration::ZERO)
    }

    /// Adds `count` tasks that are all due at `time`.
    pub(crate) fn with_burst(self, count: usize, time: Duration) -> Self {
        Self::sorted(self.0.into_iter().chain(iter::repeat_n(time, count)))
    }

    pub(crate) fn times(&self) -> &[Duration] {
        &self.0
    }

    fn sorted(times: impl Iterator<Item = Duration>) -> Self {
        let mut times: Vec<_> = times.collect();
        times.sort();
        Self(times)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn random_arrivals_have_the_rate_and_exponential_gaps() {
        let arrivals = Arrivals::random(1000.0, 10 * SECOND, 1);
        assert_eq!(arrivals.times().len(), 10_000);
        let gaps = arrivals.times().windows(2).map(|pair| pair[1] - pair[0]);
        // One gap in e is longer than the mean.
        let long = gaps.filter(|&gap| gap > SECOND / 1000).count();
        assert!((3500..3850).contains(&long), "{long}");
        assert_eq!(arrivals, Arrivals::random(1000.0, 10 * SECOND, 1));
        assert_ne!(arrivals, Arrivals::random(1000.0, 10 * SECOND, 2));
    }

    #[test]
    fn a_burst_takes_its_place_in_the_order() {
        let arrivals = Arrivals::evenly(3, 2 * SECOND).with_burst(2, SECOND);
        assert_eq!(arrivals.times(), [0, 1, 1, 2, 4].map(Duration::from_secs));
    }
}
