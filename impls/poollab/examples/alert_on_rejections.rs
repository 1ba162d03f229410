//! A policy that raises an alert on every hundredth rejection, so that overload does not also
//! flood the log.

use std::error::Error;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use poollab::prelude::*;
use poollab::{Policy, presets};

// ANCHOR: recipe
fn alert_every_hundredth(alert: impl Fn(String) + Send + Sync + 'static) -> Policy {
    let rejections = AtomicU64::new(0);
    Policy::custom(move |rejected, pool| {
        // Each submitter gets a number of its own, so no alert is doubled or missed.
        let number = rejections.fetch_add(1, Ordering::SeqCst) + 1;
        if number.is_multiple_of(100) {
            alert(format!("rejection {number}: {rejected}; {}", pool.stats()));
        }
        Err(rejected)
    })
}
// ANCHOR_END: recipe

fn main() -> Result<(), Box<dyn Error>> {
    let (page, pages) = mpsc::channel();
    let policy = alert_every_hundredth(move |alert| _ = page.send(alert));
    let pool = presets::cached(1).name("mail").policy(policy).build()?;
    let (_release, released) = mpsc::channel::<()>();
    pool.execute(move || _ = released.recv())?;

    let rejected = (0..250).filter(|_| pool.execute(|| ()).is_err()).count();
    let alerts: Vec<String> = pages.try_iter().collect();
    println!("{}", alerts.join("\n"));
    assert_eq!((rejected, alerts.len()), (250, 2));
    assert_eq!(pool.stats().rejected.saturated, 250);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
