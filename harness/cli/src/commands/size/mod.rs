//! `poollab size`: sizes a pool for a load, and checks the answer by running it.

mod input;
mod text;

use std::io::Write;
use std::time::Duration;

use clap::ArgGroup;
use poollab_bench::machine;
use poollab_experiments::sizing::{Demand, Reject, Settings, Sizing};

use self::input::Bound;
use crate::exit::{Failure, Outcome};
use crate::output::{Output, notify};

const TODAY: &str = "Today's pool, to have it diagnosed";

#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("threads").multiple(true)))]
pub(crate) struct Args {
    /// How long a task uses a core, such as 5ms
    #[arg(long, value_name = "TIME", value_parser = input::time, allow_hyphen_values = true)]
    compute: Duration,

    /// How long it waits for something else, such as 95ms, or 0
    #[arg(long, value_name = "TIME", value_parser = input::time, allow_hyphen_values = true)]
    wait: Duration,

    /// How many tasks arrive, such as 200/s or 12000/min
    #[arg(long, value_parser = input::rate, allow_hyphen_values = true)]
    rate: f64,

    /// The cores of the machine that will run the pool
    #[arg(long, value_name = "N", default_value_t = machine::cores())]
    cores: usize,

    /// The share of the cores to use, such as 0.8 or 80%
    #[arg(long, alias = "utilization", value_name = "SHARE", value_parser = input::share)]
    #[arg(default_value_t = Demand::UTILISATION)]
    utilisation: f64,

    /// The p99 to meet [default: twice a task's time, and at least 100ms]
    #[arg(long, value_name = "TIME", value_parser = input::time, allow_hyphen_values = true)]
    latency: Option<Duration>,

    /// Tasks that may arrive all at once, on top of the rate
    #[arg(long, value_name = "N", default_value_t = 0)]
    burst: usize,

    /// How many tasks the downstream can serve at once
    #[arg(long, value_name = "N")]
    connections: Option<usize>,

    /// Only predict, and run nothing
    #[arg(long)]
    no_check: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Its core size [default: max]
    #[arg(long, value_name = "N", group = "threads", help_heading = TODAY)]
    core: Option<usize>,

    /// Its most threads [default: core]
    #[arg(long, value_name = "N", group = "threads", help_heading = TODAY)]
    max: Option<usize>,

    /// Its queue's capacity, or `unbounded` [default: unbounded]
    #[arg(long, value_name = "N", value_parser = input::bound)]
    #[arg(requires = "threads", help_heading = TODAY)]
    queue: Option<Bound>,

    /// Its policy: abort, caller-runs, discard, discard-oldest or block [default: abort]
    #[arg(long, value_name = "POLICY", value_parser = input::policy)]
    #[arg(requires = "threads", help_heading = TODAY)]
    reject: Option<Reject>,
}

impl Args {
    fn demand(&self) -> Demand {
        Demand {
            compute: self.compute,
            wait: self.wait,
            rate: self.rate,
            cores: self.cores,
            utilisation: self.utilisation,
            latency: self.latency,
            burst: self.burst,
            connections: self.connections,
        }
    }

    /// What is left out is as in Java's `newFixedThreadPool`.
    fn today(&self) -> Option<Settings> {
        let core = self.core.or(self.max)?;
        Some(Settings {
            core,
            max: self.max.unwrap_or(core.max(1)),
            queue: self.queue.and_then(|Bound(capacity)| capacity),
            reject: self.reject.unwrap_or(Reject::Abort),
        })
    }
}

pub(crate) fn run(args: Args, out: &mut Output) -> Outcome {
    let mut sizing = Sizing::new(args.demand(), args.today()).map_err(Failure::bad_input)?;
    if !args.json {
        text::advice(out, &sizing)?;
    }
    if args.no_check {
        sizing.check.not_run = Some("--no-check was given".into());
    }
    (sizing.check).run(|trial| notify(format_args!("Running the load on {}", trial.pool)));
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&sizing)?)?;
    } else {
        text::check(out, &sizing)?;
    }
    if sizing.is_met() {
        Ok(())
    } else {
        Err(Failure::Findings)
    }
}
