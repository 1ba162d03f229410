//! When `main` returns, the process ends, and its other threads stop wherever they are.
//!
//! Dropping a pool waits for its tasks, but a pool in a `static` is never dropped. Java's default
//! threads fail the other way: they keep the process alive for ever.

use std::error::Error;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use poollab::prelude::*;
use poollab::{ctl, presets};

// ANCHOR: mistake
static AUDIT: LazyLock<ctl::Pool> =
    LazyLock::new(|| presets::single(100).build().expect("the sizes are valid"));

/// The fault: what would be lost if `main` returned now.
fn exit_at_once() -> usize {
    let stats = AUDIT.stats();
    stats.active + stats.queued
}

/// The cure: shut down first, with a limit, and find out what was left.
fn exit_after_shutdown() -> usize {
    let report = AUDIT.shutdown_gracefully(Duration::from_secs(60));
    report.stats.active + report.unstarted.len()
}
// ANCHOR_END: mistake

fn main() -> Result<(), Box<dyn Error>> {
    // The disk is slow: the first write has begun, and the others wait behind it.
    let (disk, write) = mpsc::sync_channel(0);
    AUDIT.execute(move || {
        ["begun", "done"]
            .into_iter()
            .for_each(|step| _ = disk.send(step))
    })?;
    write.recv()?;
    let (record, records) = mpsc::channel();
    for number in 1..5 {
        let record = record.clone();
        AUDIT.execute(move || _ = record.send(number))?;
    }

    let fault = exit_at_once();
    write.recv()?;
    let cure = exit_after_shutdown();
    println!("records lost: {fault} with no shutdown, {cure} with one");
    assert_eq!((fault, cure, records.try_iter().count()), (5, 0, 4));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
