//! Stops a pool under three tasks, and shows which of them notice.

use std::error::Error;
use std::time::Duration;

use poollab::ctl;
use poollab::prelude::*;
use poollab::sync::{Interrupted, thread};

// ANCHOR: tasks
fn waits() -> Result<(), Interrupted> {
    thread::sleep(Duration::from_secs(3600))
}

fn computes() -> Result<(), Interrupted> {
    loop {
        thread::check_interrupt()?;
        std::hint::spin_loop();
    }
}

fn waits_in_std() -> Result<(), Interrupted> {
    std::thread::sleep(Duration::from_secs(1));
    Ok(())
}
// ANCHOR_END: tasks

fn main() -> Result<(), Box<dyn Error>> {
    let pool = ctl::Pool::builder().core(3).build()?;
    let tasks = [
        ("waits", pool.submit(waits)?, Err(Interrupted)),
        ("computes", pool.submit(computes)?, Err(Interrupted)),
        ("waits_in_std", pool.submit(waits_in_std)?, Ok(())),
    ];
    // Each is a new worker's first task, so none is in the queue.
    assert!(pool.shutdown_now().is_empty());
    for (name, handle, expected) in tasks {
        let outcome = handle.get()?;
        println!("{name}: {outcome:?}");
        assert_eq!(outcome, expected);
    }
    Ok(())
}

#[test]
fn only_the_cooperative_tasks_stop() {
    main().unwrap();
}
