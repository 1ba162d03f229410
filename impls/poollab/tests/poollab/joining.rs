//! Waiting for work on a work-stealing pool, from unusual places.

use std::sync::{Arc, Barrier};
use std::thread;

use poollab::completable::{Fallible, supply_async_on};
use poollab::prelude::*;
use poollab::stealing::Pool;
use poollab::sync::ManualClock;

#[test]
fn the_only_worker_can_join_a_stage_that_needs_a_worker() -> anyhow::Result<()> {
    fn depth(pool: Arc<Pool>, levels: u32) -> Fallible<u32> {
        if levels == 0 {
            return Ok(0);
        }
        let theirs = Arc::clone(&pool);
        Ok(supply_async_on(&pool, move || depth(theirs, levels - 1))?.join()? + 1)
    }

    let clock = ManualClock::new();
    let pool = Arc::new(Pool::builder().parallelism(1).clock(&clock).build()?);
    pool.detach();
    let theirs = Arc::clone(&pool);
    let stage = supply_async_on(&pool, || depth(theirs, 5))?;
    clock.settle()?;
    assert_eq!(stage.try_get(), Some(Ok(5)));
    Ok(())
}

#[test]
fn a_thread_that_has_left_the_pool_can_join_a_fork_that_was_stolen() -> anyhow::Result<()> {
    let pool = Pool::builder().parallelism(1).build()?;
    let stolen = Barrier::new(2);
    let slow = || {
        stolen.wait();
        (0..1000).for_each(|_| thread::yield_now());
        7
    };
    let joined = pool.scope(|scope| {
        let outsider = || {
            let fork = pool.install(|| {
                let fork = scope.fork(slow);
                stolen.wait();
                fork
            });
            fork.join()
        };
        thread::scope(|threads| threads.spawn(outsider).join())
    });
    assert_eq!(joined.ok(), Some(7));
    Ok(())
}
