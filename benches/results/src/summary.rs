//! Summary statistics. Timings are skewed, so these are all order statistics.

use serde::{Deserialize, Serialize};

/// Values closer than this factor are level, whatever their spread.
const MARGIN: f64 = 1.05;

/// The middle and the spread of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// How many values there were.
    pub count: usize,
    /// The smallest.
    pub min: f64,
    /// The lower quartile.
    pub q1: f64,
    /// The median.
    pub median: f64,
    /// The upper quartile.
    pub q3: f64,
    /// The largest.
    pub max: f64,
}

impl Summary {
    /// Summarises the finite values, or gives `None` if there are none.
    ///
    /// ```
    /// let summary = poollab_results::Summary::of([9.0, 1.0, 2.0]).unwrap();
    /// assert_eq!((summary.q1, summary.median, summary.q3), (1.5, 2.0, 5.5));
    /// ```
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let sorted = sorted(values);
        Some(Self {
            count: sorted.len(),
            min: quantile(&sorted, 0.0)?,
            q1: quantile(&sorted, 0.25)?,
            median: quantile(&sorted, 0.5)?,
            q3: quantile(&sorted, 0.75)?,
            max: quantile(&sorted, 1.0)?,
        })
    }

    /// The median, between the quartiles.
    pub fn estimate(&self) -> Estimate {
        Estimate {
            value: self.median,
            low: self.q1,
            high: self.q3,
        }
    }
}

/// A value with its uncertainty.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// The lower end of the range.
    pub low: f64,
    /// The upper end of the range.
    pub high: f64,
}

impl Estimate {
    /// A value with no range: a formula's, or a single reading.
    pub fn exact(value: f64) -> Self {
        Self {
            value,
            low: value,
            high: value,
        }
    }

    /// This positive value divided by another, over the widest range that the two allow.
    pub fn over(self, divisor: Self) -> Option<Self> {
        (divisor.low > 0.0).then(|| Self {
            value: self.value / divisor.value,
            low: self.low / divisor.high,
            high: self.high / divisor.low,
        })
    }

    /// How this ratio stands to 1.
    pub fn difference(self) -> Difference {
        if (1.0 / MARGIN..=MARGIN).contains(&self.value) {
            Difference::Level
        } else if self.low > 1.0 {
            Difference::Above
        } else if self.high < 1.0 {
            Difference::Below
        } else {
            Difference::Unclear
        }
    }
}

/// How one estimate stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// Higher by more than 5%, and their ranges do not overlap.
    Above,
    /// Within 5%.
    Level,
    /// Lower, by the same rule.
    Below,
    /// The values differ, but their ranges overlap.
    Unclear,
}

/// The value a fraction `q` of the way through `sorted`, interpolating between neighbours.
pub fn quantile(sorted: &[f64], q: f64) -> Option<f64> {
    let rank = q.clamp(0.0, 1.0) * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    Some(below + (above - below) * rank.fract())
}

pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.into_iter().filter(|v| v.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    values
}
