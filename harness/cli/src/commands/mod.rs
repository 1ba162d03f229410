//! The commands. Each has a file with its `Args` and its `run`.

mod bench;
mod compare;
mod conform;
mod experiment;
mod report;
mod run;
mod size;

use clap::Subcommand;

use crate::exit::Outcome;
use crate::output::Output;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Check and time every pool, and write the report. Start here
    Compare(compare::Args),
    /// Check the pools against the contract
    Conform(conform::Args),
    /// Time the pools side by side
    Bench(bench::Args),
    /// Put the rules of thumb about pools to the test
    Experiment(experiment::Args),
    /// Draw saved results as charts and a page
    Report(report::Args),
    /// Play a scenario, step by step, on our pools or on a real JDK
    Run(run::Args),
    /// Size a pool for a load, and check the answer by running it
    Size(size::Args),
}

impl Command {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        match self {
            Self::Compare(args) => compare::run(args, out),
            Self::Bench(args) => bench::run(args, out),
            Self::Experiment(args) => experiment::run(args, out),
            Self::Report(args) => report::run(args, out),
            Self::Conform(args) => conform::run(args, out),
            Self::Run(args) => run::run(args, out),
            Self::Size(args) => size::run(args, out),
        }
    }
}
