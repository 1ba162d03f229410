//! A task that waits for a stage on its own work-stealing pool.

use std::sync::Arc;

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
