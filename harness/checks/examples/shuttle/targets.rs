//! Everything that shuttle plays.

use std::sync::Arc;

use poollab_checks::models;
use poollab_checks::stress::{RACES, Race, Scale, Tally};
use poollab_conformance::{checked_clauses, subjects};
use shuttle::rand::{RngCore, thread_rng};

/// One thing to play on many schedules.
#[derive(Clone)]
pub(crate) struct Target {
    /// `family/...`, with nothing in it that a shell would need quoted.
    pub(crate) name: String,
    /// The line of the summary that it counts towards.
    pub(crate) group: String,
    /// How many schedules each scheduler tries in a routine run.
    pub(crate) schedules: usize,
    pub(crate) race: Option<&'static Race>,
    /// Panics if the execution goes wrong.
    pub(crate) play: Arc<dyn Fn() -> Tally + Send + Sync>,
}

/// The slowest come first, so that a run in parallel ends evenly.
pub(crate) fn all() -> Vec<Target> {
    races().chain(small_models()).chain(cases()).collect()
}

fn races() -> impl Iterator<Item = Target> {
    RACES.iter().map(|race| Target {
        name: format!("race/{}", race.name),
        group: format!("race/{}", race.name),
        schedules: 1_000,
        race: Some(race),
        play: Arc::new(|| {
            let played = race.play(thread_rng().next_u64(), Scale::SHUTTLE);
            played.unwrap_or_else(|fault| panic!("{fault}"))
        }),
    })
}

/// Loom searches these to a bound. Here they get a few schedules from beyond it.
fn small_models() -> impl Iterator<Item = Target> {
    models::all().into_iter().map(|model| Target {
        name: format!("model/{}", model.name()),
        group: "model".into(),
        schedules: 30,
        race: None,
        play: Arc::new(move || {
            model.run();
            Tally::default()
        }),
    })
}

fn cases() -> Vec<Target> {
    let mut targets = Vec::new();
    for subject in subjects() {
        let group = format!("case/{}", subject.name());
        for clause in checked_clauses() {
            targets.extend((1..).zip(subject.runs(clause)).map(|(number, run)| Target {
                name: format!("{group}/{}/{number}", clause.id),
                group: group.clone(),
                schedules: 3,
                race: None,
                play: Arc::new(move || {
                    run.check().unwrap_or_else(|failure| panic!("{failure}"));
                    Tally::default()
                }),
            }));
        }
    }
    targets
}
