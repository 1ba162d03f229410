//! Hands out the searches, one to each core at a time, and sums them up.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZero;
use std::sync::Mutex;
use std::time::Instant;
use std::{env, thread};

use anyhow::{anyhow, ensure};
use poollab_checks::story::Focus;
use poollab_checks::stress::{Race, Tally};

use crate::search::{self, Scheduler, Search};
use crate::targets::{self, Target};

/// Plays the races, the models and the conformance cases on seeded schedules.
#[derive(clap::Parser)]
#[command(bin_name = "just shuttle")]
pub(crate) struct Args {
    /// Only the target with this name, or else those whose names contain it
    filter: Option<String>,
    /// List the targets, and play none
    #[arg(long)]
    list: bool,
    /// Only this scheduler
    #[arg(long)]
    scheduler: Option<Scheduler>,
    /// Another seed gives other rounds and schedules
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Try this many times the routine number of schedules
    #[arg(long, value_name = "N", default_value = "1")]
    times: NonZero<u16>,
    /// Play one target up to this execution, and tell its story if it fails
    #[arg(long, value_name = "EXECUTION", requires_all = ["filter", "scheduler"])]
    replay: Option<NonZero<usize>>,
    /// Tell the story in these functions only, such as shutdown::try_terminate
    #[arg(
        long,
        value_name = "FUNCTIONS",
        value_delimiter = ',',
        requires = "replay"
    )]
    focus: Vec<String>,
}

#[derive(Default)]
struct Group {
    searches: usize,
    executions: usize,
    tally: Tally,
    race: Option<&'static Race>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    // It would override every seed, and the command for a replay would be wrong.
    ensure!(
        env::var_os("SHUTTLE_RANDOM_SEED").is_none(),
        "unset SHUTTLE_RANDOM_SEED, and use --seed"
    );
    let targets = args.targets()?;
    if args.list {
        return Ok(targets
            .iter()
            .try_for_each(|target| writeln!(io::stdout(), "{}", target.name))?);
    }
    search::exit_at_first_failure(Focus(args.focus.clone()));

    let schedulers = args
        .scheduler
        .map_or(vec![Scheduler::Pct, Scheduler::Random], |one| vec![one]);
    let searches = targets
        .iter()
        .flat_map(|target| schedulers.iter().map(|&it| args.search(target, it)));
    let waiting = Mutex::new(searches.collect::<Vec<_>>().into_iter());
    let next = || waiting.lock().expect("nothing unwinds").next();
    let (groups, began) = (Mutex::new(BTreeMap::<&str, Group>::new()), Instant::now());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some(search) = next() {
                    let tally = search.run();
                    let mut groups = groups.lock().expect("nothing unwinds");
                    let group = groups.entry(&search.target.group).or_default();
                    group.searches += 1;
                    group.executions += search.executions;
                    group.tally.add(&tally);
                    group.race = search.target.race;
                }
            });
        }
    });

    let groups = groups.into_inner().expect("nothing unwinds");
    for (
        name,
        Group {
            searches,
            executions,
            tally,
            race,
        },
    ) in &groups
    {
        let played = race.map_or(format!("{} targets", searches / schedulers.len()), |_| {
            tally.to_string()
        });
        println!("{name:22} {executions:>7} executions  {played}");
        if let (Some(race), None) = (race, args.replay) {
            race.check_reach(tally)
                .map_err(|missed| anyhow!("{name}: {missed}"))?;
        }
    }
    let executions: usize = groups.values().map(|group| group.executions).sum();
    println!(
        "\nok: {executions} executions with seed {} in {:.0?}",
        args.seed,
        began.elapsed()
    );
    Ok(())
}

impl Args {
    fn targets(&self) -> anyhow::Result<Vec<Target>> {
        let mut targets = targets::all();
        if let Some(filter) = &self.filter {
            let is_a_name = targets.iter().any(|target| target.name == *filter);
            targets.retain(|it| {
                if is_a_name {
                    it.name == *filter
                } else {
                    it.name.contains(filter)
                }
            });
            let hint = "`just shuttle --list` shows them";
            ensure!(
                !targets.is_empty(),
                "no target's name contains {filter:?}; {hint}"
            );
            ensure!(
                is_a_name || self.replay.is_none(),
                "--replay needs a target's whole name; {hint}"
            );
        }
        Ok(targets)
    }

    fn search<'a>(&self, target: &'a Target, scheduler: Scheduler) -> Search<'a> {
        let routine = target.schedules * usize::from(self.times.get());
        let executions = self.replay.map_or(routine, NonZero::get);
        Search {
            target,
            scheduler,
            seed: self.seed,
            executions,
            records: self.replay.is_some(),
        }
    }
}
