//! Times each task with the hooks that run before and after it.

use std::cell::Cell;
use std::error::Error;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use poollab::prelude::*;
use poollab::{Task, presets};

// ANCHOR: recipe
thread_local! {
    /// Both hooks run on the task's worker, so a thread-local carries the time between them.
    static STARTED: Cell<Option<Instant>> = const { Cell::new(None) };
}

fn timed<B: Configure>(builder: B, record: impl Fn(&str, Duration) + Send + Sync + 'static) -> B {
    builder
        .before_task(|_| STARTED.set(Some(Instant::now())))
        .after_task(move |task| {
            if let Some(started) = STARTED.take() {
                record(
                    task.label.as_deref().unwrap_or("unnamed"),
                    started.elapsed(),
                );
            }
        })
}
// ANCHOR_END: recipe

fn main() -> Result<(), Box<dyn Error>> {
    let (record, records) = mpsc::channel();
    let record = move |label: &str, took| _ = record.send((label.to_owned(), took));
    let pool = timed(presets::fixed(2, 10), record).build()?;

    let jobs = [("index", 1), ("report", 5)].map(|(label, ms)| (label, Duration::from_millis(ms)));
    for (label, work) in jobs {
        pool.execute(Task::from(move || std::thread::sleep(work)).with_label(label))?;
    }
    pool.close();

    let mut times: Vec<_> = records.try_iter().collect();
    times.sort();
    assert_eq!(times.len(), jobs.len());
    for ((label, took), (expected, work)) in times.into_iter().zip(jobs) {
        println!("{label} took {took:?}");
        assert!(label == expected && took >= work);
    }
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
