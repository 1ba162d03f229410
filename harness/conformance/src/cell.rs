//! One cell of the matrix.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Whether a subject keeps a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every case that applies to the subject passed.
    Pass,
    /// A case failed, hung or ended its process.
    Fail,
    /// Every case needs a capability that the subject lacks by design.
    Unsupported,
}

impl Verdict {
    pub(crate) const ALL: [Self; 3] = [Self::Pass, Self::Fail, Self::Unsupported];

    /// `pass`, `fail` or `unsupported`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unsupported => "unsupported",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// How one subject fared on one clause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// The clause's id.
    pub clause: String,
    /// The subject's name.
    pub subject: String,
    /// The outcome.
    pub verdict: Verdict,
    /// What went wrong, or which capabilities kept cases from running. A pass has a detail only
    /// if it covers part of the clause.
    pub detail: Option<String>,
}
