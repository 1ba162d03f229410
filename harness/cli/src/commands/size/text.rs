//! A sizing, for a terminal.

use std::io::{self, Write};
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};
use poollab_experiments::sizing::{Figures, Finding, Role, Sizing, Trial};
use poollab_results::Unit;

use crate::output::paragraph;

/// All that is known before the check is run.
pub(super) fn advice(out: &mut dyn Write, sizing: &Sizing) -> io::Result<()> {
    let advice = &sizing.advice;
    if sizing.obstacles.is_empty() {
        writeln!(out, "Use {}.\n", advice.pool)?;
    } else {
        writeln!(out, "This load cannot be met as asked.\n")?;
        findings(out, &sizing.obstacles)?;
        writeln!(out, "To make the best of it, use {}.\n", advice.pool)?;
    }

    let mut sums = table();
    sums.add_rows((advice.arithmetic.iter()).map(|step| [step.name, &step.sum, step.why]));
    writeln!(out, "{}\n", sums.trim_fmt())?;
    for (language, code) in [("Rust", &advice.rust), ("Java", &advice.java)] {
        writeln!(out, "In {language}:\n{}\n", textwrap::indent(code, "  "))?;
    }

    match sizing.today {
        Some(today) if sizing.findings.is_empty() => {
            writeln!(out, "Today's pool ({today}) has no fault of its own.\n")
        }
        Some(today) => {
            writeln!(out, "Today's pool ({today}):\n")?;
            findings(out, &sizing.findings)
        }
        None => Ok(()),
    }
}

fn findings(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    findings
        .iter()
        .try_for_each(|Finding { effect, cure, .. }| {
            writeln!(
                out,
                "{}\n{}\n",
                paragraph(effect, "  "),
                paragraph(cure, "    ")
            )
        })
}

/// The predictions beside the measurements, and the conclusion.
pub(super) fn check(out: &mut dyn Write, sizing: &Sizing) -> io::Result<()> {
    let check = &sizing.check;
    if !check.trials.is_empty() {
        let measured = check.trials.iter().any(|trial| trial.measured.is_some());
        let columns = if measured {
            "predicted → measured"
        } else {
            "predicted"
        };
        let (tasks, length) = (check.tasks, time(check.length));
        writeln!(out, "With {tasks} tasks in {length} ({columns}):\n")?;
        let mut pools = table();
        pools.set_header([
            "",
            "core",
            "max",
            "queue",
            "throughput",
            "p99",
            "refused",
            "meets",
        ]);
        pools.add_rows(check.trials.iter().map(row));
        for column in pools.column_iter_mut().skip(1) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        writeln!(out, "{}\n", pools.trim_fmt())?;
    }
    let scrapes_by = |trial: &Trial| trial.measured.unwrap_or(trial.predicted).meets;
    if check.trial(Role::Average).is_some_and(scrapes_by) {
        writeln!(
            out,
            "The average pool has next to nothing to spare, so a longer run may well fail it."
        )?;
    }
    if let Some(why) = &check.not_run {
        writeln!(out, "Not checked on a real pool: {why}.")?;
    }
    let Some(
        trial @ Trial {
            measured: Some(measured),
            ..
        },
    ) = check.trial(Role::Advised)
    else {
        return Ok(());
    };
    let verb = if measured.meets {
        "met"
    } else {
        "did NOT meet"
    };
    let rate = Unit::PerSecond.format(sizing.demand.rate);
    let latency = time(sizing.advice.latency);
    writeln!(
        out,
        "On this machine, the advised pool {verb} {rate} with a p99 within {latency}."
    )?;
    if trial.predicted.meets && !measured.meets {
        writeln!(
            out,
            "The model expected it to. Is the machine busy, or the margin very fine?"
        )?;
    }
    Ok(())
}

fn row(trial: &Trial) -> [String; 8] {
    let both = |show: fn(&Figures) -> String| match &trial.measured {
        Some(measured) => format!("{} → {}", show(&trial.predicted), show(measured)),
        None => show(&trial.predicted),
    };
    let pool = trial.pool;
    [
        format!("{:?}", trial.role).to_lowercase(),
        pool.core.to_string(),
        pool.max.to_string(),
        (pool.queue).map_or("unbounded".into(), |capacity| capacity.to_string()),
        both(|figures| Unit::PerSecond.format(figures.throughput)),
        both(|figures| {
            let at_least = if figures.unfinished > 0 { "≥ " } else { "" };
            format!("{at_least}{}", time(figures.p99))
        }),
        both(|figures| figures.refused.to_string()),
        both(|figures| if figures.meets { "yes" } else { "no" }.into()),
    ]
}

fn table() -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table
}

fn time(time: Duration) -> String {
    Unit::Nanoseconds.format(time.as_nanos() as f64)
}
