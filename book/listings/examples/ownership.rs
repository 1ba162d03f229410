//! Move, `Arc`, `Drop`, `Result` and panic, each as a pool uses it.

use std::error::Error;
use std::sync::{Arc, Mutex};

use poollab::prelude::*;
use poollab::{GetError, Reason, Task, condvar};

fn sharing() -> Result<(), Box<dyn Error>> {
    // ANCHOR: sharing
    let pool = condvar::Pool::builder().core(2).build()?;
    let orders = Arc::new(Mutex::new(Vec::new()));
    for dish in ["tea", "cake"] {
        let orders = Arc::clone(&orders);
        pool.execute(move || {
            let mut guard = orders.lock().unwrap();
            guard.push(dish);
        })?; // The guard ends with the closure's body, and that unlocks.
    }
    drop(pool); // Waits for both tasks.
    assert_eq!(orders.lock().unwrap().len(), 2);
    // ANCHOR_END: sharing
    Ok(())
}

fn errors() -> Result<(), Box<dyn Error>> {
    // ANCHOR: result
    let pool = condvar::Pool::builder().name("kitchen").core(1).build()?;
    pool.shutdown();
    match pool.execute(|| println!("cooked after all")) {
        Ok(admission) => unreachable!("{admission:?} by a pool that is shut down"),
        Err(rejected) => {
            println!("{rejected}");
            assert!(matches!(rejected.reason(), Reason::ShutDown));
            rejected.into_task().run();
        }
    }
    // ANCHOR_END: result
    Ok(())
}

fn dropping() {
    // ANCHOR: dropping
    let (task, handle) = Task::with_handle(|| 6 * 7);
    drop(task);
    assert_eq!(handle.get(), Err(GetError::Abandoned));
    // ANCHOR_END: dropping
}

fn panicking() -> Result<(), Box<dyn Error>> {
    // ANCHOR: panic
    let pool = condvar::Pool::builder().core(1).build()?;
    let failed = pool.submit(|| "tea".parse::<u32>())?;
    let panicked = pool.submit(|| "tea".parse::<u32>().unwrap())?;
    assert!(matches!(failed.get(), Ok(Err(_))));
    assert!(matches!(panicked.get(), Err(GetError::Panicked(_))));
    // ANCHOR_END: panic
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    sharing()?;
    errors()?;
    dropping();
    panicking()
}

#[test]
fn every_assertion_holds() {
    main().unwrap();
}
