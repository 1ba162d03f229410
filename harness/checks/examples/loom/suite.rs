//! The process that hands out the searches, one to each core at a time.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::ensure;
use poollab_checks::model::Model;
use poollab_checks::models;
use poollab_checks::report::{Report, Search, Verdict};
use poollab_checks::story::Focus;

/// Explores every schedule of each model, up to a bound.
#[derive(clap::Parser)]
#[command(bin_name = "just loom")]
pub(crate) struct Args {
    /// Only the models whose names contain one of these
    filters: Vec<String>,
    /// List the models and their outcomes, and search none
    #[arg(long)]
    list: bool,
    /// How many times a schedule may stop a thread that could have gone on
    #[arg(long, value_name = "N", default_value_t = Search::ROUTINE_PREEMPTIONS as u8)]
    preemptions: u8,
    /// Fail a model whose search takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = Search::ROUTINE_TIME_LIMIT.as_secs())]
    time_limit: u64,
    /// Tell a failure's story in these functions only, such as shutdown::try_terminate
    #[arg(long, value_name = "FUNCTIONS", value_delimiter = ',')]
    focus: Vec<String>,
}

#[derive(Default)]
struct Tally {
    executions: u64,
    failed: Vec<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let models = args.models()?;
    if args.list {
        for model in &models {
            writeln!(
                io::stdout(),
                "{:48} {}",
                model.name(),
                model.outcomes().join(" | ")
            )?;
        }
        return Ok(ExitCode::SUCCESS);
    }

    let (checker, began) = (env::current_exe()?, Instant::now());
    let (waiting, tally) = (Mutex::new(models.iter()), Mutex::new(Tally::default()));
    let next = || waiting.lock().expect("nothing panics under it").next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some(model) = next() {
                    args.search(model, &checker, &tally);
                }
            });
        }
    });

    let Tally { executions, failed } = tally.into_inner()?;
    println!(
        "\n{} of {} models passed at {} preemptions: {executions} executions in {:.0?}",
        models.len() - failed.len(),
        models.len(),
        args.preemptions,
        began.elapsed(),
    );
    for name in &failed {
        println!(
            "failed: just loom --preemptions {} {name}",
            args.preemptions
        );
    }
    Ok(if failed.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

impl Args {
    fn models(&self) -> anyhow::Result<Vec<Model>> {
        let mut models = models::all();
        for filter in &self.filters {
            ensure!(
                models.iter().any(|model| model.name().contains(filter)),
                "no model's name contains {filter:?}; `just loom --list` shows them"
            );
        }
        if !self.filters.is_empty() {
            models.retain(|model| {
                self.filters
                    .iter()
                    .any(|filter| model.name().contains(filter))
            });
        }
        Ok(models)
    }

    fn search(&self, model: &Model, checker: &Path, tally: &Mutex<Tally>) {
        let (name, began) = (model.name(), Instant::now());
        let search = Search {
            preemptions: self.preemptions.into(),
            time_limit: Duration::from_secs(self.time_limit),
            ..Search::new(name)
        };
        let (executions, fault) = match search.run_with_story(checker, &Focus(self.focus.clone())) {
            Ok(Report {
                executions,
                verdict: Verdict::Passed,
            }) => (executions, None),
            Ok(Report {
                executions,
                verdict,
            }) => (executions, Some(verdict.to_string())),
            Err(error) => (0, Some(format!("{error:#}"))),
        };
        let seconds = began.elapsed().as_secs_f64();
        let mut tally = tally.lock().expect("nothing panics under it");
        tally.executions += executions;
        let word = if fault.is_some() { "FAILED" } else { "ok" };
        println!("{word:6} {name:48} {executions:>9} executions {seconds:>6.1} s");
        if let Some(fault) = fault {
            println!("{fault}\n");
            tally.failed.push(name.to_owned());
        }
    }
}
