//! The parts of the page. Each arranges some of the results for its template, and draws its charts.

mod cards;
mod case;
mod experiment;
mod matrix;
mod overview;
mod scoreboard;
mod setup;
mod suite;
mod workload;

pub(crate) use cards::{Card, cards};
pub(crate) use experiment::ExperimentSection;
pub(crate) use matrix::Matrix;
pub(crate) use scoreboard::{Scoreboard, Showing};
pub(crate) use setup::Setup;
pub(crate) use suite::Suite;
pub(crate) use workload::WorkloadSection;

use crate::palette::usual_order;

/// Each subject once, in the usual order.
fn distinct<'a>(subjects: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut subjects: Vec<_> = subjects.into_iter().collect();
    subjects.sort_by_key(|&name| (usual_order(name), name));
    subjects.dedup();
    subjects
}

/// Groups `items` by `key`, keeping the order in which keys and items first appear.
fn grouped<T, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let key = key(&item);
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}
