//! From readings to words: estimates, and what may be said of two of them.

use std::time::Duration;

use poollab_results::{Difference, Estimate, Summary, Unit};

/// A reading that could not be had. Charts leave it out, and verdicts say so.
pub(crate) const UNAVAILABLE: f64 = f64::NAN;

pub(crate) fn nanos(time: Duration) -> f64 {
    time.as_nanos() as f64
}

/// The median of the readings that could be had, between their quartiles.
pub(crate) fn estimate(readings: impl IntoIterator<Item = f64>) -> Estimate {
    Summary::of(readings).map_or(Estimate::exact(UNAVAILABLE), |summary| summary.estimate())
}

pub(crate) fn ratio(a: Estimate, b: Estimate) -> Estimate {
    a.over(b).unwrap_or(Estimate::exact(UNAVAILABLE))
}

/// How `a` stands to `b`, by the rule that the report uses for pools.
pub(crate) fn compare(a: Estimate, b: Estimate) -> Difference {
    ratio(a, b).difference()
}

/// `24 µs (22 µs to 27 µs)`.
pub(crate) fn show(unit: Unit, estimate: Estimate) -> String {
    if !estimate.value.is_finite() {
        return "(unavailable)".into();
    }
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(|v| unit.format(v));
    if low == high {
        value
    } else {
        format!("{value} ({low} to {high})")
    }
}

pub(crate) fn time(estimate: Estimate) -> String {
    show(Unit::Nanoseconds, estimate)
}

pub(crate) fn bytes(estimate: Estimate) -> String {
    show(Unit::Bytes, estimate)
}

pub(crate) fn count(estimate: Estimate) -> String {
    show(Unit::Count, estimate)
}

pub(crate) fn percent(estimate: Estimate) -> String {
    show(Unit::Percent, estimate)
}

/// Fills the gap in "A's time is ... that of B". It gives a factor only for a clear difference.
pub(crate) fn versus(a: Estimate, b: Estimate) -> String {
    match compare(a, b) {
        Difference::Above | Difference::Below => show(Unit::Ratio, ratio(a, b)),
        Difference::Level => "level with".into(),
        Difference::Unclear => "not clearly different from".into(),
    }
}

/// The names of the lowest estimate and of any that are not clearly above it: `a or b`.
pub(crate) fn lowest<'a>(named: impl IntoIterator<Item = (&'a str, Estimate)>) -> String {
    let mut named: Vec<_> = named.into_iter().collect();
    named.retain(|(_, estimate)| estimate.value.is_finite());
    named.sort_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
    let Some(&(_, least)) = named.first() else {
        return "(unavailable)".into();
    };
    named.retain(|&(_, estimate)| compare(estimate, least) != Difference::Above);
    let names: Vec<_> = named.into_iter().map(|(name, _)| name).collect();
    names.join(" or ")
}

/// A made-up estimate, good to 2%.
#[cfg(test)]
pub(crate) fn about(value: f64) -> Estimate {
    estimate([0.96 * value, value, 1.04 * value])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_is_given_only_for_a_clear_difference() {
        let (ten, noisy) = (Estimate::exact(10.0), estimate([1.0, 15.0, 30.0]));
        assert_eq!(versus(about(20.0), ten), "2× (1.96× to 2.04×)");
        assert_eq!(versus(Estimate::exact(5.0), ten), "0.5×");
        assert_eq!(versus(about(10.2), ten), "level with");
        assert_eq!(versus(noisy, ten), "not clearly different from");
    }

    #[test]
    fn a_missing_reading_is_never_a_figure() {
        assert_eq!(time(estimate([UNAVAILABLE])), "(unavailable)");
        assert_eq!(time(estimate([UNAVAILABLE, 5.0])), "5 ns");
        let missing = estimate([]);
        assert_eq!(compare(missing, about(1.0)), Difference::Unclear);
        assert_eq!(lowest([("a", missing), ("b", about(9.0))]), "b");
    }

    #[test]
    fn a_tie_names_everyone_in_it() {
        let named = [("a", 10.2), ("b", 20.0), ("c", 10.0)];
        assert_eq!(lowest(named.map(|(name, v)| (name, about(v)))), "c or a");
    }
}
