//! The order in which a pool of one worker runs the tasks that its own task submits.

use std::error::Error;
use std::sync::{Arc, mpsc};

use poollab::prelude::*;
use poollab::{ctl, stealing};

// ANCHOR: order
fn order(pool: impl Executor + 'static) -> Result<String, Box<dyn Error>> {
    let pool = Arc::new(pool);
    let (started, starts) = mpsc::channel();
    let own_pool = Arc::clone(&pool);
    pool.execute(move || {
        for letter in ['a', 'b', 'c'] {
            let started = started.clone();
            let child = move || _ = started.send(letter);
            own_pool.execute(child).expect("there is room");
        }
    })?;
    Ok(starts.iter().collect())
}
// ANCHOR_END: order

fn main() -> Result<(), Box<dyn Error>> {
    let on_ctl = order(ctl::Pool::builder().core(1).build()?)?;
    let on_stealing = order(stealing::Pool::builder().parallelism(1).build()?)?;
    println!("ctl: {on_ctl}\nstealing: {on_stealing}");
    assert_eq!([on_ctl, on_stealing], ["abc", "cba"]);
    Ok(())
}

#[test]
fn a_stealing_worker_runs_its_newest_task_first() {
    main().unwrap();
}
