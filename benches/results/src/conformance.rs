//! The conformance matrix: a row for each clause, a cell for each subject.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Family;

/// The outcome of the conformance suite.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conformance {
    /// The columns, in order.
    pub subjects: Vec<Column>,
    /// The rows, in the contract's order.
    pub clauses: Vec<Clause>,
}

/// A subject of the suite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// What cells refer to it by.
    pub name: String,
    /// Whose it is. Only ours promised the contract: in the others, a failure is a difference.
    pub family: Family,
}

/// One clause of the contract, and how the subjects fared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clause {
    /// Such as `STATE-03`.
    pub id: String,
    /// The title of the contract's section that holds it.
    pub group: String,
    /// What it is about, in a few words.
    pub title: String,
    /// What it demands, with `code` in backticks.
    pub text: String,
    /// One for each subject that it was put to.
    pub cells: Vec<Cell>,
}

impl Clause {
    /// The cell of `subject`, if the clause was put to it.
    pub fn cell(&self, subject: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.subject == subject)
    }
}

/// How one subject fared on one clause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// The subject's name.
    pub subject: String,
    /// The outcome.
    pub verdict: Verdict,
    /// What went wrong, or the capability that the subject lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// Whether a subject keeps a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It does.
    Pass,
    /// It does not.
    Fail,
    /// The clause needs something that the subject lacks by design.
    Unsupported,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unsupported => "unsupported",
        })
    }
}
