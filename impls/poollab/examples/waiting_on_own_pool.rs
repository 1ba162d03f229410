//! A task waits for a subtask that is queued behind it.
//!
//! It takes every worker doing so at once, so a larger pool only makes the deadlock rarer.

use std::error::Error;
use std::sync::Arc;

use poollab::prelude::*;
use poollab::sync::ManualClock;
use poollab::{Handle, Rejected, presets, stealing};

// ANCHOR: mistake
/// A page is a task that waits for its header, which is another.
fn render(pages: &dyn Executor, headers: Arc<dyn Executor>) -> Result<Handle<bool>, Rejected> {
    pages.submit(move || {
        headers
            .submit(|| "header")
            .is_ok_and(|header| header.get().is_ok())
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    // The fault. A manual clock can tell when all of a pool's threads have gone to sleep.
    let clock = ManualClock::new();
    let pool = Arc::new(presets::single(10).clock(&clock).build()?);
    let page = render(&pool, pool.clone())?;
    clock.settle()?;
    println!("one pool: {}", pool.stats());
    assert!(!page.is_done());
    assert_eq!(pool.shutdown_now().len(), 1, "the header never started");

    // One cure: subtasks get a pool of their own, whose tasks wait for nothing.
    let (pages, headers) = (presets::single(10).build()?, presets::single(10).build()?);
    assert!(render(&pages, Arc::new(headers))?.get()?);

    // Another: a fork/join worker runs the task that it is waiting for.
    let pool = Arc::new(stealing::Pool::builder().parallelism(1).build()?);
    assert!(render(&pool, pool.clone())?.get()?);
    println!("two pools, or a fork/join pool: the page is rendered");
    Ok(())
}
// ANCHOR_END: mistake

#[test]
fn runs() {
    main().unwrap();
}
