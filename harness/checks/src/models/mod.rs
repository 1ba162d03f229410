//! Every model, by the part of the pools that it races.

mod deque;
mod elastic;
mod executors;
mod handle;
mod locks;
mod queues;
mod ring;
mod scheduled;
mod serial;
mod stages;
mod stealing;
mod waits;

use crate::model::Model;

/// Every model. The slowest families come first, so that a run in parallel ends evenly.
pub fn all() -> Vec<Model> {
    let families = [
        stealing::models,
        executors::models,
        scheduled::models,
        elastic::models,
        queues::models,
        locks::models,
        deque::models,
        ring::models,
        stages::models,
        serial::models,
        handle::models,
        waits::models,
    ];
    families.into_iter().flat_map(|models| models()).collect()
}
