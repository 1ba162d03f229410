//! Three tasks in ten fail, and nobody hears of it.

use std::error::Error;
use std::sync::mpsc;

use poollab::prelude::*;
use poollab::{Rejected, presets};

type Log = mpsc::Sender<String>;

/// One of the ten orders panics, and two return an error.
fn ship(order: u32) -> Result<(), String> {
    assert!(order != 3, "order {order} has no address");
    match order {
        5 | 8 => Err(format!("order {order} is out of stock")),
        _ => Ok(()),
    }
}

// ANCHOR: mistake
/// The fault: `submit` keeps a failure in the handle, and the handle is dropped unread.
fn submit_and_forget(pool: &dyn Executor, order: u32, _: Log) -> Result<(), Rejected> {
    pool.submit(move || ship(order)).map(drop)
}

/// Half a cure: a panic reaches the pool's handler, but `_ =` is an empty `catch`.
fn execute_and_ignore(pool: &dyn Executor, order: u32, _: Log) -> Result<(), Rejected> {
    pool.execute(move || _ = ship(order)).map(drop)
}

/// The cure: if nobody will read a handle, have none, and deal with the error in the task.
fn execute_and_report(pool: &dyn Executor, order: u32, log: Log) -> Result<(), Rejected> {
    let task = move || ship(order).unwrap_or_else(|error| _ = log.send(error));
    pool.execute(task).map(drop)
}
// ANCHOR_END: mistake

fn main() -> Result<(), Box<dyn Error>> {
    let mut reported = Vec::new();
    for send in [submit_and_forget, execute_and_ignore, execute_and_report] {
        let (log, lines) = mpsc::channel();
        let panics = log.clone();
        let pool = presets::fixed(2, 10)
            .on_uncaught_panic(move |panic| _ = panics.send(panic.message().into()))
            .build()?;
        (0..10).try_for_each(|order| send(&pool, order, log.clone()))?;
        pool.close();
        reported.push(lines.try_iter().count());
    }
    println!("of three failures, each way logged: {reported:?}");
    assert_eq!(reported, [0, 1, 3]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
