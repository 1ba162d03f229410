//! Works out a pool for a load, says what is wrong with another, and checks both by running them.
//!
//! ```
//! use poollab_experiments::sizing::{Demand, Sizing};
//! use std::time::Duration;
//!
//! let (compute, wait) = (Duration::from_millis(5), Duration::from_millis(95));
//! let demand = Demand { cores: 8, ..Demand::new(compute, wait, 200.0) };
//! let pool = Sizing::new(demand, None)?.advice.pool;
//! assert_eq!((pool.core, pool.max), (34, 128));
//! # Ok::<(), poollab_experiments::sizing::BadInput>(())
//! ```

mod advice;
mod check;
mod demand;
mod diagnosis;
mod model;
mod settings;

use std::time::Duration;

use poollab_results::Unit;
use serde::{Serialize, Serializer};

pub(crate) use advice::goetz;
pub use advice::{Advice, Step};
pub use check::{Check, Figures, Role, Trial};
pub use demand::Demand;
pub use diagnosis::{Cause, Finding};
pub use settings::{Reject, Settings};

use crate::evidence::nanos;

/// A load or a pool that makes no sense, or is beyond this tool's limits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(String);

/// All that can be said about a load.
#[derive(Clone, Debug, Serialize)]
pub struct Sizing {
    /// What was asked.
    pub demand: Demand,
    /// The pool to use, and why.
    #[serde(flatten)]
    pub advice: Advice,
    /// Why no pool can meet the demand. If there are any, the advice only makes the best of it.
    pub obstacles: Vec<Finding>,
    /// The pool that is in use, if one was given.
    pub today: Option<Settings>,
    /// What is wrong with that pool, the gravest first.
    pub findings: Vec<Finding>,
    /// The pools side by side: as predicted, and once it has been [run](Check::run), as measured.
    pub check: Check,
}

impl Sizing {
    /// Does the arithmetic and the predictions. It starts no thread.
    ///
    /// # Errors
    ///
    /// If a value is out of range.
    pub fn new(demand: Demand, today: Option<Settings>) -> Result<Self, BadInput> {
        demand.validate()?;
        today.as_ref().map(Settings::validate).transpose()?;
        let advice = advice::advise(&demand);
        let check = Check::predict(demand, advice.pool, today);
        let obstacles = diagnosis::obstacles(&demand, advice.pool, check.predicted(Role::Advised));
        // What no pool can do says nothing about this one's headroom.
        let predicted = check
            .predicted(Role::Today)
            .filter(|_| obstacles.is_empty());
        let findings = today.map(|today| diagnosis::faults(&demand, today, advice.pool, predicted));
        Ok(Self {
            demand,
            advice,
            obstacles,
            today,
            findings: findings.unwrap_or_default(),
            check,
        })
    }

    /// Whether the advised pool meets the demand: on paper, and in the check if that was run.
    pub fn is_met(&self) -> bool {
        let measured = self.check.trial(Role::Advised).and_then(|t| t.measured);
        self.obstacles.is_empty() && measured.is_none_or(|figures| figures.meets)
    }
}

/// Rounds up, but not for an error in the last place: 8 × 0.8 × 20 is 128.
fn round_up(value: f64) -> usize {
    (value - 1e-9).ceil().max(1.0) as usize
}

fn time(time: Duration) -> String {
    Unit::Nanoseconds.format(nanos(time))
}

fn seconds(seconds: f64) -> String {
    Unit::Nanoseconds.format(seconds * 1e9)
}

fn number(value: f64) -> String {
    if value < 1000.0 - 0.5 {
        Unit::Count.format(value)
    } else {
        format!("{value:.0}")
    }
}

fn as_millis<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(nanos(*time) / 1e6)
}
