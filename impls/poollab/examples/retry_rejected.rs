//! A policy that saves a rejected task, to offer it again when the pool has room.

use std::error::Error;
use std::sync::mpsc::{self, Receiver, TrySendError};

use poollab::prelude::*;
use poollab::{Admission, Policy, Reason, Rejected, presets};

// ANCHOR: recipe
/// Saves up to `limit` tasks. Past that, or after shutdown, the submitter gets the error.
fn save_for_retry(limit: usize) -> (Policy, Receiver<Rejected>) {
    let (save, saved) = mpsc::sync_channel(limit);
    let policy = Policy::custom(move |rejected, _| {
        if !matches!(rejected.reason(), Reason::Saturated) {
            return Err(rejected);
        }
        match save.try_send(rejected) {
            Ok(()) => Ok(Admission::Accepted),
            Err(TrySendError::Full(rejected) | TrySendError::Disconnected(rejected)) => {
                Err(rejected)
            }
        }
    });
    (policy, saved)
}

/// Offers each saved task once. One that still does not fit is saved again by the policy.
fn retry(pool: &impl Executor, saved: &Receiver<Rejected>) -> Result<(), Rejected> {
    for rejected in saved.try_iter().collect::<Vec<_>>() {
        pool.execute(rejected.into_task())?;
    }
    Ok(())
}
// ANCHOR_END: recipe

fn main() -> Result<(), Box<dyn Error>> {
    let (policy, saved) = save_for_retry(1);
    let pool = presets::single(1).policy(policy).build()?;
    let (release, released) = mpsc::channel::<()>();
    pool.execute(move || _ = released.recv())?;

    let queued = pool.submit(|| "queued")?;
    let overflow = pool.submit(|| "saved, and run later")?;
    let too_many = pool.submit(|| "one too many").unwrap_err();
    println!("{too_many}");

    drop(release);
    println!("{}", queued.get()?);
    assert!(!overflow.is_done());
    retry(&pool, &saved)?;
    // The handle from the first attempt is the one that gets the value.
    println!("{}", overflow.get()?);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
