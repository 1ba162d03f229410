//! Races that are too large to search exhaustively: clients that submit, cancel, resize and shut
//! down all at once, while tasks and hooks panic and threads fail to start.
//!
//! A *round* is one pool's whole life, drawn from a seed. It is written once, on the sync facade.
//! The `shuttle` example plays small rounds on chosen schedules, and the `soak` example plays large
//! ones on real threads. Either way the same ledger accounts for every task.

mod forks;
mod ledger;
mod mixed;
mod pools;
mod round;
mod stages;
#[cfg(all(test, not(poollab_shuttle)))]
mod tests;
mod time;
mod timers;

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;

use pools::Kind;
use round::Plan;

/// A workload on one kind of pool.
#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// `workload/pool`.
    pub name: &'static str,
    /// What must befall some task in a long run. Otherwise the faults have stopped biting.
    pub fates: &'static [Fate],
    play: fn(Plan) -> Result<Tally, String>,
}

/// Every race.
pub const RACES: &[Race] = {
    use Fate::*;
    const ALL: &[Fate] = &[
        Ran,
        RanOnCaller,
        Refused,
        Discarded,
        Cancelled,
        Returned,
        Dropped,
    ];
    const NO_QUEUE: &[Fate] = &[Ran, RanOnCaller, Refused, Discarded, Cancelled, Dropped];
    const TIMERS: &[Fate] = &[Ran, Refused, Discarded, Cancelled, Returned, Dropped];
    const STAGES: &[Fate] = &[
        Ran,
        RanOnCaller,
        Refused,
        Discarded,
        Returned,
        Dropped,
        Skipped,
    ];
    &[
        Race::new("mixed/ctl", ALL, |plan| mixed::elastic(plan, Kind::Ctl)),
        Race::new("mixed/condvar", ALL, |plan| {
            mixed::elastic(plan, Kind::Condvar)
        }),
        Race::new("mixed/per-task", NO_QUEUE, |plan| {
            mixed::plain(plan, Kind::PerTask)
        }),
        Race::new("mixed/stealing", ALL, |plan| {
            mixed::plain(plan, Kind::Stealing)
        }),
        Race::new("forks/stealing", ALL, forks::play),
        Race::new("timers/scheduled", TIMERS, timers::play),
        Race::new("stages/any", STAGES, stages::play),
    ]
};

impl Race {
    const fn new(
        name: &'static str,
        fates: &'static [Fate],
        play: fn(Plan) -> Result<Tally, String>,
    ) -> Self {
        Self { name, fates, play }
    }

    /// Plays one round. The seed fixes the pool and each client's script, but not the schedule.
    ///
    /// # Errors
    ///
    /// With the broken invariant, the pool's numbers and the round's settings. The pool's threads
    /// may then be left behind.
    pub fn play(&self, seed: u64, scale: Scale) -> Result<Tally, String> {
        (self.play)(Plan::new(Rng::with_seed(seed), scale))
    }

    /// Checks that a long run had each of the race's [`fates`](Self::fates).
    ///
    /// # Errors
    ///
    /// With those that it lacked.
    pub fn check_reach(&self, tally: &Tally) -> Result<(), String> {
        let missed: Vec<_> = self
            .fates
            .iter()
            .filter(|fate| !tally.0.contains_key(fate))
            .collect();
        if missed.is_empty() {
            return Ok(());
        }
        Err(format!("no task had the fates {missed:?}"))
    }
}

/// The most that a round may have. Each round draws its own numbers, up to these.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    clients: usize,
    steps: usize,
    workers: usize,
    queue: usize,
}

impl Scale {
    /// Small enough that a chosen schedule has a fair chance at any one race.
    pub const SHUTTLE: Self = Self {
        clients: 3,
        steps: 3,
        workers: 3,
        queue: 2,
    };
    /// Large enough to fill queues, wrap rings and grow deques.
    pub const SOAK: Self = Self {
        clients: 6,
        steps: 1_000,
        workers: 8,
        queue: 256,
    };
}

/// The one thing that becomes of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It ran in the pool.
    Ran,
    /// The policy ran it on its submitter.
    RanOnCaller,
    /// Its submitter got an error.
    Refused,
    /// Its submitter was told that the policy had dropped it.
    Discarded,
    /// It was cancelled before it started.
    Cancelled,
    /// `shutdown_now` or `remove` gave it back.
    Returned,
    /// The pool dropped it, and counted it as abandoned or discarded.
    Dropped,
    /// It was a stage's body or callback, and a cancellation or a failure passed it by.
    Skipped,
}

/// How many tasks had each fate.
#[derive(Clone, Debug, Default)]
pub struct Tally(BTreeMap<Fate, u64>);

impl Tally {
    /// Adds another round's tasks.
    pub fn add(&mut self, other: &Self) {
        for (&fate, count) in &other.0 {
            *self.0.entry(fate).or_default() += count;
        }
    }

    /// How many tasks there were.
    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    fn of(&self, fate: Fate) -> u64 {
        self.0.get(&fate).copied().unwrap_or(0)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tasks {:?}", self.total(), self.0)
    }
}
