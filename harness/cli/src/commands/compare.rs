//! `poollab compare`: checks and times every pool, and writes the report.

use std::io;

use anyhow::anyhow;
use poollab_bench::{Plan, Suite};
use poollab_reports::Report;
use poollab_results::{Benchmark, Conformance, Family, Outcome as Measured, Results, Verdict};

use super::report;
use crate::exit::Outcome;
use crate::out_dir::OutDir;
use crate::output::{Output, notify};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// For tests: time one workload at a tiny size, which gives figures that mean nothing
    #[arg(long, hide = true, requires = "path")]
    smoke: bool,

    #[command(flatten)]
    out: OutDir,
}

pub(crate) fn run(args: Args, out: &mut Output) -> Outcome {
    let dir = &args.out.path;
    args.out.create()?;
    let file = args.out.results_file();
    let matrix = report::save_matrix(&file)?;

    notify("Timing the main workloads. Leave the machine idle for a minute or two.");
    let suite = if args.smoke {
        Suite::new(Plan::Smoke).only_workloads(["round-trip"])
    } else {
        Suite::new(Plan::Short)
    };
    let timed = suite.save_to(&file).run(&mut io::sink())?;

    notify("Open the report in a browser:");
    report::write(&Report::new(&Results::load(&file)?), dir, out)?;
    match &our_failures(&matrix, &timed.benchmarks)[..] {
        [] => Ok(()),
        failures => Err(anyhow!("{}; the report says how", failures.join(", ")).into()),
    }
}

/// Other people's pools never promised our contract, so what they do is not counted.
fn our_failures(matrix: &Conformance, benchmarks: &[Benchmark]) -> Vec<String> {
    let mut failures = Vec::new();
    for column in (matrix.subjects.iter()).filter(|column| column.family == Family::Ours) {
        for clause in &matrix.clauses {
            if (clause.cell(&column.name)).is_some_and(|cell| cell.verdict == Verdict::Fail) {
                failures.push(format!("{} failed {}", column.name, clause.id));
            }
        }
    }
    for Benchmark {
        workload,
        measurements,
    } in benchmarks
    {
        for measurement in measurements {
            let subject = &measurement.subject;
            if subject.family == Family::Ours && matches!(measurement.outcome, Measured::Failed(_))
            {
                failures.push(format!("{} failed {}", subject.name, workload.id()));
            }
        }
    }
    failures
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn only_our_own_failures_count() {
        let matrix = json!({
            "subjects": [
                {"name": "ctl", "family": "ours"},
                {"name": "condvar", "family": "ours"},
                {"name": "rayon", "family": "rust_peer"},
            ],
            "clauses": [{"id": "STATE-01", "group": "", "title": "", "text": "", "cells": [
                {"subject": "ctl", "verdict": "fail"},
                {"subject": "condvar", "verdict": "unsupported"},
                {"subject": "rayon", "verdict": "fail"},
            ]}],
        });
        let measurement = |name, family, outcome| {
            json!({
                "subject": {"name": name, "family": family, "queue_bound": "unbounded", "description": ""},
                "run": 1,
                "outcome": outcome,
            })
        };
        let flood = json!({
            "workload": {"name": "flood", "description": "", "operation": "", "params": {}, "metrics": []},
            "measurements": [
                measurement("ctl", "ours", json!({"unavailable": ""})),
                measurement("condvar", "ours", json!({"failed": ""})),
                measurement("rayon", "rust_peer", json!({"failed": ""})),
            ],
        });
        assert_eq!(
            our_failures(&from_value(matrix).unwrap(), &[from_value(flood).unwrap()]),
            ["ctl failed STATE-01", "condvar failed flood"]
        );
    }
}
