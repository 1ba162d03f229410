//! What is this crate's alone. The contract's clauses are checked by `poollab-conformance`.

mod deque;
mod fairness;
mod guests;
mod parallel;
mod races;

use poollab_stealing::deque::Fences;
use proptest::test_runner::{Config, RngSeed};

fn both_fences() -> [Fences; 2] {
    [Fences::fastest(), Fences::portable()]
}

fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}
