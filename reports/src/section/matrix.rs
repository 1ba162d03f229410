//! The conformance matrix.

use poollab_results::{Clause, Column, Conformance, Family, Verdict};

use super::grouped;

#[derive(Debug)]
pub(crate) struct Matrix<'a> {
    pub(crate) columns: &'a [Column],
    pub(crate) groups: Vec<Group<'a>>,
    /// One for each column.
    pub(crate) tallies: Vec<Tally>,
}

#[derive(Debug)]
pub(crate) struct Group<'a> {
    pub(crate) title: &'a str,
    pub(crate) rows: Vec<ClauseRow<'a>>,
}

#[derive(Debug)]
pub(crate) struct ClauseRow<'a> {
    pub(crate) clause: &'a Clause,
    /// One for each column.
    pub(crate) cells: Vec<MatrixCell<'a>>,
}

#[derive(Debug)]
pub(crate) struct MatrixCell<'a> {
    pub(crate) subject: &'a str,
    pub(crate) finding: Finding,
    pub(crate) detail: Option<&'a str>,
}

/// A verdict, as it is put to the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    Pass,
    /// A pass on as much of the clause as applies to the pool.
    PassInPart,
    Fail,
    /// What a failure is in a pool that never promised our contract.
    Differs,
    Unsupported,
    Untested,
}

impl Finding {
    /// Also its class in the style sheet.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Pass | Self::PassInPart => "pass",
            Self::Fail => "fail",
            Self::Differs => "differs",
            Self::Unsupported => "unsupported",
            Self::Untested => "untested",
        }
    }

    pub(crate) fn sign(self) -> &'static str {
        match self {
            Self::Pass => "✓",
            Self::PassInPart => "✓*",
            Self::Fail => "✗ fail",
            Self::Differs => "≠",
            Self::Unsupported => "–",
            Self::Untested => "",
        }
    }
}

/// How many cells have each finding.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) pass: usize,
    pub(crate) fail: usize,
    pub(crate) differs: usize,
    pub(crate) unsupported: usize,
    pub(crate) untested: usize,
}

impl Tally {
    fn of<'a>(cells: impl Iterator<Item = &'a MatrixCell<'a>>) -> Self {
        let mut tally = Self::default();
        for cell in cells {
            *match cell.finding {
                Finding::Pass | Finding::PassInPart => &mut tally.pass,
                Finding::Fail => &mut tally.fail,
                Finding::Differs => &mut tally.differs,
                Finding::Unsupported => &mut tally.unsupported,
                Finding::Untested => &mut tally.untested,
            } += 1;
        }
        tally
    }
}

impl<'a> Matrix<'a> {
    pub(crate) fn new(conformance: &'a Conformance) -> Self {
        let columns = &conformance.subjects;
        let row = |clause| ClauseRow {
            clause,
            cells: columns.iter().map(|column| cell(clause, column)).collect(),
        };
        let groups: Vec<_> = grouped(&conformance.clauses, |clause| clause.group.as_str())
            .into_iter()
            .map(|(title, clauses)| Group {
                title,
                rows: clauses.into_iter().map(row).collect(),
            })
            .collect();
        let rows = groups.iter().flat_map(|group| &group.rows);
        let tallies = (0..columns.len())
            .map(|column| Tally::of(rows.clone().map(|row| &row.cells[column])))
            .collect();
        Self {
            columns,
            groups,
            tallies,
        }
    }

    /// The tally of each of our own subjects.
    pub(super) fn ours(&self) -> impl Iterator<Item = (&'a str, Tally)> {
        let columns = self.columns.iter().zip(&self.tallies);
        let ours = columns.filter(|(column, _)| column.family == Family::Ours);
        ours.map(|(column, &tally)| (column.name.as_str(), tally))
    }
}

fn cell<'a>(clause: &'a Clause, column: &'a Column) -> MatrixCell<'a> {
    let cell = clause.cell(&column.name);
    let detail = cell.and_then(|cell| cell.detail.as_deref());
    MatrixCell {
        subject: &column.name,
        finding: match (cell.map(|cell| cell.verdict), column.family) {
            (None, _) => Finding::Untested,
            (Some(Verdict::Pass), _) if detail.is_some() => Finding::PassInPart,
            (Some(Verdict::Pass), _) => Finding::Pass,
            (Some(Verdict::Unsupported), _) => Finding::Unsupported,
            (Some(Verdict::Fail), Family::Ours) => Finding::Fail,
            (Some(Verdict::Fail), Family::RustPeer | Family::Jdk) => Finding::Differs,
        },
        detail,
    }
}

impl Group<'_> {
    pub(crate) fn tally(&self) -> Tally {
        Tally::of(self.rows.iter().flat_map(|row| &row.cells))
    }
}

impl ClauseRow<'_> {
    /// The clause's text in pieces, each with whether it was in backticks.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        self.clause
            .text
            .split('`')
            .zip([false, true].into_iter().cycle())
    }

    pub(crate) fn has_failure(&self) -> bool {
        self.cells.iter().any(|cell| cell.finding == Finding::Fail)
    }
}
