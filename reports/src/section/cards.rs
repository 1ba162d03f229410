//! The top of the page: how each of our executors did, in all.

use super::matrix::Tally;
use super::{Matrix, Scoreboard, distinct};
use crate::score::Place;

#[derive(Debug)]
pub(crate) struct Card {
    pub(crate) executor: String,
    /// How many cases it has each place in. Empty if it was in none.
    pub(crate) places: Vec<(Place, usize)>,
    /// How many of its measurements failed.
    pub(crate) failed: usize,
    pub(crate) clauses: Option<Tally>,
}

pub(crate) fn cards(scoreboard: Option<&Scoreboard>, matrix: Option<&Matrix>) -> Vec<Card> {
    let timed = scoreboard.iter().flat_map(|board| &board.executors);
    let checked: Vec<_> = matrix.iter().flat_map(|matrix| matrix.ours()).collect();
    let executors = distinct(timed.copied().chain(checked.iter().map(|&(name, _)| name)));

    let card = |executor: &str| {
        let lines = scoreboard.iter().flat_map(|board| &board.lines);
        let entries: Vec<_> = lines.flat_map(|line| line.cell(executor)).collect();
        let scores: Vec<_> = entries.iter().filter_map(|entry| entry.score()).collect();
        let count = |place| scores.iter().filter(|score| score.place == place).count();
        let shown = [Place::Ahead, Place::Level, Place::Unclear, Place::Behind].into_iter();
        Card {
            executor: executor.to_owned(),
            places: (shown.filter(|_| !scores.is_empty()))
                .map(|place| (place, count(place)))
                .collect(),
            failed: entries.iter().filter(|entry| entry.failed()).count(),
            clauses: (checked.iter())
                .find_map(|&(name, tally)| (name == executor).then_some(tally)),
        }
    };
    let cards = executors.into_iter().map(card);
    (cards.filter(|card| !card.places.is_empty() || card.failed > 0 || card.clauses.is_some()))
        .collect()
}
