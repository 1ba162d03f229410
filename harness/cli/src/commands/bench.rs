//! `poollab bench`: times the pools side by side.

use std::io::Write;
use std::path::PathBuf;

use poollab_bench::{Error, Plan, Suite};
use poollab_results::{Outcome as Measured, Results};

use crate::exit::{Failure, Outcome};
use crate::out_dir::OutDir;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Run only these workloads, such as `flood` or `flood/producers=4`
    #[arg(value_name = "WORKLOAD")]
    workloads: Vec<String>,

    /// Time only these subjects, or the families `ours`, `peers` and `jdk`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    on: Vec<String>,

    /// Take a few seconds over the headline workloads, and save nothing
    #[arg(long, group = "plan", conflicts_with = "path")]
    quick: bool,

    /// Take a minute or two over the main workloads, as `compare` does
    #[arg(long, group = "plan")]
    short: bool,

    /// Run everything once at a tiny size, to see that it works, and save nothing
    #[arg(long, group = "plan", conflicts_with = "path")]
    smoke: bool,

    /// List the workloads with their subjects, and run nothing
    #[arg(long)]
    list: bool,

    #[command(flatten)]
    out: OutDir,
}

impl Args {
    /// Figures from the briefest plans are too rough to replace saved ones.
    fn plan_and_file(&self) -> (Plan, Option<PathBuf>) {
        match self {
            Self { quick: true, .. } => (Plan::Quick, None),
            Self { smoke: true, .. } => (Plan::Smoke, None),
            Self { short: true, .. } => (Plan::Short, Some(self.out.results_file())),
            _ => (Plan::Full, Some(self.out.results_file())),
        }
    }
}

pub(crate) fn run(args: Args, out: &mut Output) -> Outcome {
    let (plan, file) = args.plan_and_file();
    let mut suite = Suite::new(plan)
        .only_workloads(args.workloads)
        .only_subjects(args.on);
    if args.list {
        return suite.list(out).map_err(failure);
    }
    if let Some(file) = &file {
        suite = suite.save_to(file);
    }
    let results = suite.run(out).map_err(failure)?;
    if file.is_some() {
        writeln!(out, "{}", args.out.saved())?;
    }
    if any_failed(&results) {
        Err(Failure::Findings)
    } else {
        Ok(())
    }
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Filter(_) => Failure::bad_input(error),
        _ => error.into(),
    }
}

fn any_failed(results: &Results) -> bool {
    let mut measurements = results.benchmarks.iter().flat_map(|b| &b.measurements);
    measurements.any(|measurement| matches!(measurement.outcome, Measured::Failed(_)))
}
