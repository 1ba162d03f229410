//! Two pools that reject for different causes, and how their statistics tell them apart.

use std::error::Error;
use std::time::Duration;

use poollab::prelude::*;
use poollab::sync::{ManualClock, thread};
use poollab::{Stats, presets};

/// Two workers and a queue of 10 are given a task every 10 ms, for `seconds` of a manual clock.
fn after(seconds: u32, task_takes: Duration) -> Result<Stats, Box<dyn Error>> {
    let clock = ManualClock::new();
    let pool = presets::fixed(2, 10).time_tasks().clock(&clock).build()?;
    for _ in 0..100 * seconds {
        clock.advance(Duration::from_millis(10));
        clock.settle()?;
        _ = pool.execute(move || _ = thread::sleep(task_takes));
        clock.settle()?;
    }
    let stats = pool.stats();
    pool.shutdown_now();
    Ok(stats)
}

// ANCHOR: diagnose
fn diagnose(earlier: &Stats, now: &Stats) -> String {
    let finished = now.completed - earlier.completed;
    let refused = now.rejected.saturated - earlier.rejected.saturated;
    let oldest = now.timing.iter().flat_map(|timing| &timing.running).next();
    match oldest {
        _ if refused == 0 => "not saturated".to_owned(),
        Some(task) if finished == 0 => format!("stuck: a task has run for {:?}", task.elapsed),
        _ => format!("overloaded: {finished} finished, {refused} refused"),
    }
}
// ANCHOR_END: diagnose

fn main() -> Result<(), Box<dyn Error>> {
    let loads = [
        (Duration::from_millis(10), "not saturated"),
        (Duration::from_millis(40), "overloaded: 50 finished, 50"),
        (Duration::from_secs(3600), "stuck"),
    ];
    for (task_takes, expected) in loads {
        let (earlier, now) = (after(1, task_takes)?, after(2, task_takes)?);
        let diagnosis = diagnose(&earlier, &now);
        println!("tasks of {task_takes:?}\n  {earlier}\n  {now}\n  {diagnosis}");
        assert!(diagnosis.starts_with(expected));
    }
    Ok(())
}

#[test]
fn two_snapshots_tell_the_cause() {
    main().unwrap();
}
