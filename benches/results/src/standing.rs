//! Ranks the subjects of a benchmark against the best peer.
//!
//! On virtual machines the latency between two cores flips between modes as the host moves them,
//! and that alone can change a result threefold. So subjects are compared on the samples of one
//! mode, wherever they all have some.

use std::ops::RangeInclusive;

use crate::{Benchmark, Estimate, Family, Measurement, Metric, Sample, Summary};

/// Cross-core latencies within this factor of each other are one mode.
const MODE_WIDTH: u64 = 2;

/// How one subject did on one metric.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    /// The subject and its samples.
    pub measurement: &'a Measurement,
    /// `None` if it has no samples, or they lack this metric.
    pub summary: Option<Summary>,
    /// `None` if there is no summary, no peer, or a figure of zero to divide by.
    pub ratio: Option<Ratio<'a>>,
}

/// How many times better a subject is than the best peer. Below 1 is a loss.
#[derive(Clone, Copy, Debug)]
pub struct Ratio<'a> {
    /// The ratio of the medians, with the range that the quartiles allow.
    pub times: Estimate,
    /// The best subject that is not ours.
    pub peer: &'a Measurement,
    /// False if the two were timed in different runs or cross-core modes: then it is a rough guide.
    pub like_for_like: bool,
}

impl Benchmark {
    /// Every subject's standing on `metric`: the best first, those without a figure last.
    pub fn standings(&self, metric: Metric) -> Vec<Standing<'_>> {
        // Memory does not depend on the mode, and few samples have a reading of it.
        let mode = self.cross_core_mode().filter(|_| metric != Metric::Memory);
        let in_mode = |m: &Measurement| mode.as_ref().is_none_or(|mode| count_in(m, mode) > 0);
        let mut standings: Vec<_> = (self.measurements.iter())
            .map(|measurement| {
                let mode = mode.as_ref().filter(|_| in_mode(measurement));
                let samples = measurement.samples().iter();
                let kept = samples.filter(|sample| mode.is_none_or(|mode| is_in(sample, mode)));
                Standing {
                    measurement,
                    summary: Summary::of(kept.filter_map(|sample| metric.of(sample))),
                    ratio: None,
                }
            })
            .collect();

        let sign = if metric.higher_is_better() { -1.0 } else { 1.0 };
        let cost = |s: &Standing| s.summary.map_or(f64::INFINITY, |s| sign * s.median);
        standings.sort_by(|a, b| cost(a).total_cmp(&cost(b)));

        let is_peer = |s: &&Standing| s.measurement.subject.family != Family::Ours;
        if let Some(&best) = standings.iter().find(is_peer) {
            let peer = best.measurement;
            for standing in &mut standings {
                let own = standing.measurement;
                standing.ratio = standing.times_better(&best, metric).map(|times| Ratio {
                    times,
                    peer,
                    like_for_like: own.run == peer.run && in_mode(own) && in_mode(peer),
                });
            }
        }
        standings
    }

    /// The range of cross-core latency, in nanoseconds, that [`standings`](Self::standings) uses:
    /// the one in which the most subjects have samples, and then the one with the most samples.
    pub fn cross_core_mode(&self) -> Option<RangeInclusive<u64>> {
        let samples = self.measurements.iter().flat_map(Measurement::samples);
        let modes = samples.filter_map(|sample| sample.cross_core_ns);
        modes
            .map(|low| low..=low.saturating_mul(MODE_WIDTH))
            .max_by_key(|mode| {
                let counts = self.measurements.iter().map(|m| count_in(m, mode));
                let subjects = counts.clone().filter(|&count| count > 0).count();
                (subjects, counts.sum::<usize>())
            })
    }
}

impl Standing<'_> {
    /// How many times better this subject is than `other`, both being standings on `metric`.
    pub fn times_better(&self, other: &Self, metric: Metric) -> Option<Estimate> {
        let (own, other) = (self.summary?.estimate(), other.summary?.estimate());
        if metric.higher_is_better() {
            own.over(other)
        } else {
            other.over(own)
        }
    }
}

/// A sample with no reading is in every mode.
fn is_in(sample: &Sample, mode: &RangeInclusive<u64>) -> bool {
    sample.cross_core_ns.is_none_or(|ns| mode.contains(&ns))
}

fn count_in(measurement: &Measurement, mode: &RangeInclusive<u64>) -> usize {
    let samples = measurement.samples().iter();
    samples.filter(|sample| is_in(sample, mode)).count()
}
