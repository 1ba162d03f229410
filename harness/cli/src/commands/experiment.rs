//! `poollab experiment`: puts the rules of thumb to the test.

use std::io::Write;

use clap::builder::{PossibleValue, PossibleValuesParser};
use poollab_bench::Plan;
use poollab_experiments::{EXPERIMENTS, Lab};
use poollab_results::Results;

use crate::exit::Outcome;
use crate::out_dir::OutDir;
use crate::output::{Output, notify, paragraph};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Run only these experiments
    #[arg(value_name = "NAME", value_parser = names())]
    names: Vec<String>,

    /// For tests: run at a tiny size, which gives figures that mean nothing
    #[arg(long, hide = true, requires = "path")]
    smoke: bool,

    #[command(flatten)]
    out: OutDir,
}

fn names() -> PossibleValuesParser {
    (EXPERIMENTS.map(|design| PossibleValue::new(design.name).help(design.question))).into()
}

pub(crate) fn run(args: Args, out: &mut Output) -> Outcome {
    let mut chosen = Vec::from(EXPERIMENTS);
    chosen.retain(|design| args.names.is_empty() || args.names.iter().any(|n| n == design.name));
    args.out.create()?;
    let file = args.out.results_file();
    let mut lab = Lab::new(if args.smoke { Plan::Smoke } else { Plan::Full });
    lab.run().notes.iter().for_each(notify);

    for (number, design) in (1..).zip(&chosen) {
        notify(format_args!(
            "[{number}/{}] {}, within {} threads in a pool and {} MiB",
            chosen.len(),
            design.name,
            design.threads,
            design.mebibytes
        ));
        let experiment = design.run(&mut lab);
        let record = |saved: &mut Results| saved.record_experiment(lab.run(), experiment.clone());
        if let Some(set_aside) = Results::update(&file, record)? {
            notify(set_aside);
        }
        writeln!(out, "{}", experiment.question)?;
        for text in [&experiment.verdict].into_iter().chain(&experiment.notes) {
            writeln!(out, "{}\n", paragraph(text, "  "))?;
        }
    }
    Ok(writeln!(out, "{}", args.out.saved())?)
}
