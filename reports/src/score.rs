//! Says whether a ratio is a win, a draw, a loss or noise.

use std::fmt;

use poollab_results::{Difference, Estimate, Ratio, Unit};

/// Where a subject stands against the best peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Ahead,
    Level,
    Behind,
    /// The medians differ, but the quartiles overlap: the samples were too noisy to tell.
    Unclear,
}

impl Place {
    fn of(times: Estimate) -> Self {
        match times.difference() {
            Difference::Above => Self::Ahead,
            Difference::Level => Self::Level,
            Difference::Below => Self::Behind,
            Difference::Unclear => Self::Unclear,
        }
    }

    /// Also its class in the style sheet.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Ahead => "ahead",
            Self::Level => "level",
            Self::Behind => "behind",
            Self::Unclear => "unclear",
        }
    }

    fn sign(self) -> char {
        match self {
            Self::Ahead => '▲',
            Self::Level => '≈',
            Self::Behind => '▼',
            Self::Unclear => '?',
        }
    }
}

/// A ratio to the best peer. It displays as `▲ 3.1×`, with `†` after one that is a rough guide.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Score {
    pub(crate) times: Estimate,
    pub(crate) place: Place,
    pub(crate) like_for_like: bool,
}

impl From<Ratio<'_>> for Score {
    fn from(ratio: Ratio<'_>) -> Self {
        Self {
            times: ratio.times,
            place: Place::of(ratio.times),
            like_for_like: ratio.like_for_like,
        }
    }
}

impl Score {
    /// The ratio without the sign of its place.
    pub(crate) fn figure(&self) -> String {
        let times = self.times.value;
        // Two figures are as many as a ratio of timings can bear.
        let decimals = match times {
            0.0 => 0,
            // From 0.995 on, it rounds up to the next power of ten.
            _ => (1.0 - (times / 0.995).log10().floor()).clamp(0.0, 5.0) as usize,
        };
        let caveat = if self.like_for_like { "" } else { "†" };
        format!("{times:.decimals$}×{caveat}")
    }

    /// The range that the quartiles allow.
    pub(crate) fn range(&self) -> String {
        crate::text::range(Unit::Ratio, self.times.low, self.times.high)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.place.sign(), self.figure())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_gap_is_a_win_or_a_loss() {
        let place = |low, value, high| Place::of(Estimate { value, low, high });
        assert_eq!(place(1.1, 1.2, 1.3), Place::Ahead);
        assert_eq!(place(0.7, 0.8, 0.9), Place::Behind);
        assert_eq!(place(0.9, 2.0, 3.0), Place::Unclear);
        assert_eq!(place(0.3, 0.5, 1.1), Place::Unclear);
        assert_eq!(place(1.01, 1.02, 1.03), Place::Level);
        assert_eq!(place(0.97, 0.98, 0.99), Place::Level);
    }
}
