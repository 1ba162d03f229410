//! Finds how many operations a subject can do in the time that a sample is allowed.

use std::time::Duration;

use poollab_results::Sample;

use crate::measure::nanos;

/// A size that starts small and grows with each trial. It never shrinks, since a trial can be slow
/// by accident but not fast.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Calibration {
    operations: u64,
    largest: u64,
    /// How many trials in a row have found the size about right.
    agreeing: u32,
}

impl Calibration {
    pub(crate) fn up_to(largest: u64) -> Self {
        Self {
            operations: largest.div_ceil(10_000),
            largest,
            agreeing: 0,
        }
    }

    pub(crate) fn exactly(operations: u64) -> Self {
        Self {
            operations,
            ..Self::up_to(operations)
        }
    }

    pub(crate) fn operations(&self) -> u64 {
        self.operations
    }

    /// One trial is not enough: a hiccup in a tiny one looks like a slow subject.
    pub(crate) fn is_settled(&self) -> bool {
        self.operations == self.largest || self.agreeing >= 2
    }

    pub(crate) fn learn(&mut self, trial: &Sample, allowed: Duration) {
        let fit = trial.operations * nanos(allowed) / trial.wall_ns.max(1);
        self.agreeing = if fit <= 4 * self.operations {
            self.agreeing + 1
        } else {
            0
        };
        let next = two_digits(fit.clamp(1, 16 * self.operations));
        self.operations = next.clamp(self.operations, self.largest);
    }
}

fn two_digits(n: u64) -> u64 {
    let unit = 10u64.pow(n.ilog10().saturating_sub(1));
    n / unit * unit
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size for a subject that takes so long per operation, and stalls in one trial.
    fn settle(ns_each: u64, stall_in_trial: u32) -> u64 {
        let mut size = Calibration::up_to(1_000_000);
        for trial in 1.. {
            if size.is_settled() {
                break;
            }
            let stall = if trial == stall_in_trial {
                30_000_000
            } else {
                0
            };
            let operations = size.operations();
            let sample = Sample {
                operations,
                wall_ns: operations * ns_each + stall,
                ..Sample::default()
            };
            size.learn(&sample, Duration::from_millis(25));
        }
        size.operations()
    }

    #[test]
    fn a_fast_subject_does_it_all_and_a_slow_one_what_fits() {
        assert_eq!(
            [10, 200, 50_000].map(|ns| settle(ns, 0)),
            [1_000_000, 120_000, 500]
        );
    }

    #[test]
    fn one_stall_does_not_change_the_size() {
        for trial in 1..8 {
            assert_eq!(settle(200, trial), 120_000, "a stall in trial {trial}");
        }
    }
}
