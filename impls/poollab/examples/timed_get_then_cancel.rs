//! Gives a task a time limit. A timed `get` only stops waiting, so cancel the task too.

use std::error::Error;
use std::time::Duration;

use poollab::prelude::*;
use poollab::sync::thread;
use poollab::{GetError, Handle, presets};

// ANCHOR: recipe
fn get_or_cancel<T>(handle: &Handle<T>, limit: Duration) -> Result<T, GetError> {
    match handle.get_timeout(limit) {
        // If the cancellation is too late, the task has only just ended and its value is there.
        Err(GetError::TimedOut) if !handle.cancel_and_interrupt() => handle.get(),
        outcome => outcome,
    }
}
// ANCHOR_END: recipe

fn main() -> Result<(), Box<dyn Error>> {
    let pool = presets::single(10).build()?;

    // This `sleep` heeds an interrupt. A long loop would call `thread::check_interrupt()?`.
    let stuck = pool.submit(|| thread::sleep(Duration::from_secs(3600)))?;
    let outcome = get_or_cancel(&stuck, Duration::from_millis(10));
    println!("the stuck task: {outcome:?}");
    assert_eq!(outcome, Err(GetError::TimedOut));

    // The only worker is free again.
    let next = get_or_cancel(&pool.submit(|| 6 * 7)?, Duration::from_secs(60))?;
    println!("the next task: {next}");
    assert_eq!(next, 42);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
