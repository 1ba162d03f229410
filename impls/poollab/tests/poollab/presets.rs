//! Each preset has the bounds that it was given, and no others.

use poollab::prelude::*;
use poollab::sync::ManualClock;
use poollab::{Capacity, presets};

use crate::{SECOND, takes};

fn limits(pool: &impl ExecutorService) -> String {
    pool.stats().limits.to_string()
}

#[test]
fn the_arguments_are_the_limits() -> anyhow::Result<()> {
    assert_eq!(
        limits(&presets::fixed(3, 7).build()?),
        "core 3, max 3, queue capacity 7"
    );
    let single = presets::single(Capacity::Unbounded).build()?;
    assert_eq!(limits(&single), "core 1, max 1, unbounded queue");
    assert_eq!(
        limits(&presets::cached(9).build()?),
        "core 0, max 9, queue capacity 0"
    );
    assert_eq!(
        limits(&presets::scheduled(2, 5).build()?),
        "core 2, max 2, queue capacity 5"
    );
    let stealing = presets::work_stealing(3, 8).build()?;
    assert_eq!(
        (stealing.parallelism(), stealing.stats().queue_room()),
        (3, Some(8))
    );
    Ok(())
}

#[test]
fn a_pool_with_no_workers_is_refused() {
    assert!(presets::fixed(0, 1).build().is_err());
    assert!(presets::work_stealing(0, 1).build().is_err());
    assert!(presets::cached(0).build().is_err());
}

#[test]
fn cached_reuses_its_workers_and_lets_them_go_after_a_minute() -> anyhow::Result<()> {
    let clock = ManualClock::new();
    let pool = presets::cached(2).clock(&clock).build()?;
    pool.detach();
    let size_after = |time| {
        clock.settle().unwrap();
        clock.advance(time);
        clock.settle().unwrap();
        pool.stats().pool_size
    };
    for _ in 0..2 {
        let accepted = (0..3).filter(|_| pool.execute(takes(SECOND)).is_ok());
        assert_eq!((accepted.count(), size_after(SECOND)), (2, 2));
    }
    assert_eq!(pool.stats().threads_started, 2);
    assert_eq!([size_after(59 * SECOND), size_after(SECOND)], [2, 0]);
    Ok(())
}
