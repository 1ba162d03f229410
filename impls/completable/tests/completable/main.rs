//! What the conformance suite's CF cases leave out: depth, memory, races and misbehaving values.

mod depth;
mod memory;
mod runs;
mod unruly;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// Counts calls from any thread.
#[derive(Clone, Debug, Default)]
struct Tally(Arc<AtomicUsize>);

impl Tally {
    fn add(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    fn get(&self) -> usize {
        self.0.load(SeqCst)
    }
}

/// Panics without printing.
fn boom() -> ! {
    std::panic::resume_unwind(Box::new("boom"))
}
