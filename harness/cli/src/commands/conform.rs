//! `poollab conform`: the conformance matrix.

use std::io::{self, Write};

use anyhow::anyhow;
use indicatif::ProgressBar;
use poollab_conformance::contract::{self, Clause};
use poollab_conformance::{Cell, Subject, Suite, Verdict, checked_clauses};
use poollab_results::{self as results, Family};

use crate::exit::{Failure, Outcome};
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Check only this pool; may be given several times [default: all]
    #[arg(long, value_name = "NAME")]
    on: Vec<String>,
    /// Print a line of JSON for each cell
    #[arg(long)]
    json: bool,
    /// Check only clauses whose id contains this, such as STATE or admit-03
    filter: Option<String>,
}

pub(crate) fn run(args: Args, out: &mut Output) -> Outcome {
    let suite = suite();
    let subjects = choose_subjects(&suite, &args.on).map_err(Failure::bad_input)?;
    let clauses = choose_clauses(args.filter.as_deref()).map_err(Failure::bad_input)?;
    let cells = check(&suite, &clauses, &subjects)?;
    if args.json {
        for Cell {
            clause,
            subject,
            verdict,
            ..
        } in &cells
        {
            let line =
                serde_json::json!({"clause": clause, "subject": subject, "verdict": verdict});
            writeln!(out, "{line}")?;
        }
    } else {
        let rows: Vec<_> = clauses
            .iter()
            .copied()
            .zip(cells.chunks(subjects.len()))
            .collect();
        write_table(out, &subjects, &rows)?;
        write_details(out, &rows)?;
    }
    if cells.iter().any(is_defect) {
        return Err(Failure::Findings);
    }
    Ok(())
}

/// The whole matrix, in the form that the report reads.
pub(crate) fn matrix() -> anyhow::Result<results::Conformance> {
    let suite = suite();
    let subjects: Vec<_> = suite.subjects().iter().collect();
    let cells = check(&suite, &checked_clauses().collect::<Vec<_>>(), &subjects)?;
    let row = |group: &contract::Group, clause: &Clause| results::Clause {
        id: clause.id.into(),
        group: format!("{}: {}", group.id, group.title),
        title: clause.title.into(),
        text: clause.text.into(),
        cells: cells
            .iter()
            .filter(|cell| cell.clause == clause.id)
            .map(to_result)
            .collect(),
    };
    let column = |subject: &&Subject| results::Column {
        name: subject.name().into(),
        family: family(subject.name()),
    };
    Ok(results::Conformance {
        subjects: subjects.iter().map(column).collect(),
        clauses: contract::groups()
            .iter()
            .flat_map(|group| group.clauses.iter().map(|clause| row(group, clause)))
            .filter(|row| !row.cells.is_empty())
            .collect(),
    })
}

fn to_result(cell: &Cell) -> results::Cell {
    results::Cell {
        subject: cell.subject.clone(),
        verdict: match cell.verdict {
            Verdict::Pass => results::Verdict::Pass,
            Verdict::Fail => results::Verdict::Fail,
            Verdict::Unsupported => results::Verdict::Unsupported,
        },
        detail: cell.detail.clone(),
    }
}

fn suite() -> Suite {
    let subjects = [poollab_conformance::subjects(), poollab_peers::subjects()].concat();
    Suite::start(subjects, &["conform"])
}

fn family(subject: &str) -> Family {
    let is_peer = poollab_peers::subjects()
        .iter()
        .any(|peer| peer.name() == subject);
    if is_peer {
        Family::RustPeer
    } else {
        Family::Ours
    }
}

/// Only our own pools promised the contract.
fn is_defect(cell: &Cell) -> bool {
    cell.verdict == Verdict::Fail && family(&cell.subject) == Family::Ours
}

fn choose_subjects<'a>(suite: &'a Suite, names: &[String]) -> anyhow::Result<Vec<&'a Subject>> {
    if let Some(unknown) = names.iter().find(|name| suite.subject(name).is_none()) {
        let known: Vec<_> = suite.subjects().iter().map(Subject::name).collect();
        let hint = match unknown.as_str() {
            "jdk" => ". To compare with the JDK, use `poollab run FILE --on jdk`",
            _ => "",
        };
        return Err(anyhow!(
            "cannot check {unknown:?}: expected one of {}{hint}",
            known.join(", ")
        ));
    }
    let is_chosen = |s: &&Subject| names.is_empty() || names.iter().any(|name| name == s.name());
    Ok(suite.subjects().iter().filter(is_chosen).collect())
}

fn choose_clauses(filter: Option<&str>) -> anyhow::Result<Vec<&'static Clause>> {
    let filter = filter.unwrap_or_default();
    let wanted = filter.trim().to_uppercase();
    let matches = |clause: &&Clause| clause.id.contains(&wanted);
    let clauses: Vec<_> = checked_clauses().filter(matches).collect();
    if !clauses.is_empty() {
        return Ok(clauses);
    }
    Err(match contract::clauses().find(matches) {
        Some(Clause { id, no_case, .. }) => {
            anyhow!("{id} has no case. {}", no_case.unwrap_or_default())
        }
        None => {
            let groups: Vec<_> = contract::groups().iter().map(|group| group.id).collect();
            let groups = groups.join(", ");
            anyhow!(
                "no clause matches {filter:?}: expected an id such as STATE-03, or one of {groups}"
            )
        }
    })
}

fn check(suite: &Suite, clauses: &[&Clause], subjects: &[&Subject]) -> anyhow::Result<Vec<Cell>> {
    let progress = ProgressBar::new((clauses.len() * subjects.len()) as u64);
    let cells = suite.matrix(clauses, subjects, || progress.inc(1));
    progress.finish_and_clear();
    cells.map_err(|error| anyhow!("cannot start a process to check a pool in: {error}"))
}

type Row<'a> = (&'a Clause, &'a [Cell]);

fn word(cell: &Cell) -> &'static str {
    match cell.verdict {
        Verdict::Pass if cell.detail.is_some() => "pass*",
        Verdict::Pass => "pass",
        Verdict::Fail if is_defect(cell) => "FAIL",
        Verdict::Fail => "differs",
        Verdict::Unsupported => "-",
    }
}

fn write_table(out: &mut Output, subjects: &[&Subject], rows: &[Row]) -> io::Result<()> {
    let mut write_row = |first: &str, words: Vec<String>, last: &str| {
        let padded = words.iter().zip(subjects).map(|(word, subject)| {
            format!(
                "{word:width$}  ",
                width = subject.name().len().max("differs".len())
            )
        });
        let row = format!("{first:14}{}{last}", padded.collect::<String>());
        writeln!(out, "{}", row.trim_end())
    };
    let names = || {
        subjects
            .iter()
            .map(|subject| subject.name().to_owned())
            .collect()
    };
    write_row("clause", names(), "")?;
    for (clause, cells) in rows {
        write_row(
            clause.id,
            cells.iter().map(|cell| word(cell).into()).collect(),
            clause.title,
        )?;
    }
    write_row("", Vec::new(), "")?;
    write_row("total", names(), "")?;
    for (verdict, meaning) in [
        (
            Verdict::Pass,
            "\"pass*\": on the part of the clause that applies",
        ),
        (
            Verdict::Fail,
            "\"differs\" for pools that never promised this contract",
        ),
        (
            Verdict::Unsupported,
            "\"-\": needs something that the pool lacks by design",
        ),
    ] {
        let total = |column: usize| {
            rows.iter()
                .filter(|row| row.1[column].verdict == verdict)
                .count()
        };
        let totals = (0..subjects.len()).map(|column| total(column).to_string());
        write_row(verdict.as_str(), totals.collect(), meaning)?;
    }
    Ok(())
}

/// Explains each failure and difference. For a single clause, it explains every cell.
fn write_details(out: &mut Output, rows: &[Row]) -> io::Result<()> {
    let is_shown = |cell: &&Cell| rows.len() == 1 || cell.verdict == Verdict::Fail;
    for (clause, cells) in rows {
        let mut shown = cells.iter().filter(is_shown).peekable();
        if shown.peek().is_some() {
            writeln!(out, "\n{} {}. {}", clause.id, clause.title, clause.text)?;
        }
        for cell in shown {
            let Some(detail) = &cell.detail else { continue };
            let outcome = match cell.verdict {
                Verdict::Pass => "passes",
                Verdict::Fail if is_defect(cell) => "fails",
                Verdict::Fail => "differs",
                Verdict::Unsupported => "is not checked",
            };
            writeln!(out, "  {} {outcome}", cell.subject)?;
            detail
                .lines()
                .try_for_each(|line| writeln!(out, "    {line}"))?;
        }
    }
    Ok(())
}
