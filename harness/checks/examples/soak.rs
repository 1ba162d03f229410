//! Plays large rounds of every race on real threads. `just soak` builds and runs it.

use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{panic, thread};

use anyhow::ensure;
use clap::Parser;
use poollab_checks::stress::{RACES, Race, Scale, Tally};

/// A round gives up on its pool well before this, unless it is stuck inside a call of it.
const SECONDS_TO_HANG: u32 = 300;
/// Fewer rounds than this may miss a fate by chance.
const ROUNDS_TO_REACH_ALL: u64 = 200;

/// Runs the races side by side under mixed faults, and accounts for every task.
#[derive(Parser)]
#[command(bin_name = "just soak")]
struct Args {
    /// Only the races whose names contain this
    filter: Option<String>,
    /// How long to go on starting rounds
    #[arg(long, default_value_t = 60)]
    seconds: u32,
    /// The seed of the first round; each round takes the next
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Give every round the same seed, to meet a failure again
    #[arg(long)]
    repeat: bool,
    /// Wait this many seconds before exiting, so that the stages' shared timer can retire its threads
    #[arg(long, default_value_t = 0)]
    linger: u8,
}

fn main() -> anyhow::Result<ExitCode> {
    let args = Args::parse();
    let filter = args.filter.as_deref().unwrap_or_default();
    let races: Vec<_> = RACES
        .iter()
        .filter(|race| race.name.contains(filter))
        .collect();
    let names: Vec<_> = RACES.iter().map(|race| race.name).collect();
    ensure!(
        !races.is_empty(),
        "no race's name contains {filter:?}; there are {}",
        names.join(", ")
    );

    // Planned panics pass the hook by. A pool would swallow any other.
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        print(panic);
        process::exit(101);
    }));
    let all_passed = thread::scope(|scope| {
        let soaks: Vec<_> = races
            .iter()
            .map(|race| scope.spawn(|| args.watch(race)))
            .collect();
        soaks.into_iter().all(|soak| soak.join().unwrap_or(false))
    });
    thread::sleep(Duration::from_secs(args.linger.into()));
    Ok(if all_passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

impl Args {
    /// Soaks `race` on another thread, reports, and says whether it passed.
    fn watch(&self, race: &Race) -> bool {
        let seed = AtomicU64::new(self.seed);
        let fail = |fault: &str| {
            let (name, seed) = (race.name, seed.load(Relaxed));
            eprintln!("FAILED {name}: {fault}\nagain:    just soak {name} --seed {seed} --repeat");
        };
        thread::scope(|scope| {
            let soak = scope.spawn(|| self.soak(race, &seed));
            // In short sleeps, so that a machine that is suspended gets longer.
            for _ in 0..10 * (u64::from(self.seconds) + u64::from(SECONDS_TO_HANG)) {
                thread::sleep(Duration::from_millis(100));
                if soak.is_finished() {
                    let outcome = soak.join().expect("a panic ends the process");
                    return outcome.inspect_err(|fault| fail(fault)).is_ok();
                }
            }
            fail("it hung inside a call of the pool");
            process::exit(1)
        })
    }

    fn soak(&self, race: &Race, seed: &AtomicU64) -> Result<(), String> {
        let (began, mut rounds, mut tally) = (Instant::now(), 0, Tally::default());
        loop {
            tally.add(&race.play(seed.load(Relaxed), Scale::SOAK)?);
            rounds += 1;
            if began.elapsed() >= Duration::from_secs(self.seconds.into()) {
                break;
            }
            seed.fetch_add(u64::from(!self.repeat), Relaxed);
        }
        if !self.repeat && rounds >= ROUNDS_TO_REACH_ALL {
            race.check_reach(&tally)?;
        }
        println!("ok {:18} {rounds:>6} rounds, {tally}", race.name);
        Ok(())
    }
}
