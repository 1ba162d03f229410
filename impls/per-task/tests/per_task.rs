//! What only this executor promises. The conformance suite checks the rest.

use std::time::Duration;

use poollab_core::prelude::*;
use poollab_core::sync::{ManualClock, thread};
use poollab_core::{BuildError, InvalidSizes, Reason};
use poollab_per_task::Pool;

const SECOND: Duration = Duration::from_secs(1);

/// Ends the sleepers when a test fails, so that dropping the pool does not wait for ever.
struct Stopping(Pool);

impl Drop for Stopping {
    fn drop(&mut self) {
        self.0.shutdown_now();
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems allow fewer threads")]
fn ten_thousand_sleepers_take_one_second_under_the_defaults() {
    let clock = ManualClock::new();
    let Stopping(pool) = &Stopping(Pool::builder().clock(&clock).build().unwrap());
    let sleepers: Vec<_> = (0..10_000)
        .map(|_| pool.submit(|| thread::sleep(SECOND)).unwrap())
        .collect();
    clock.settle().unwrap();
    assert_eq!(pool.stats().active, 10_000);

    clock.advance(SECOND);
    clock.settle().unwrap();
    assert!(
        sleepers
            .iter()
            .all(|task| task.try_get() == Some(Ok(Ok(()))))
    );
    let stats = pool.stats();
    assert_eq!((stats.completed, stats.pool_size), (10_000, 0));
}

#[test]
fn the_limit_is_on_tasks_that_run_at_once() {
    let clock = ManualClock::new();
    let Stopping(pool) = &Stopping(Pool::builder().max(2).clock(&clock).build().unwrap());
    for round in 1..=3 {
        for _ in 0..2 {
            pool.execute(|| _ = thread::sleep(SECOND)).unwrap();
        }
        let rejected = pool.execute(|| ()).unwrap_err();
        assert!(matches!(rejected.reason(), Reason::Saturated), "{rejected}");
        clock.settle().unwrap();
        clock.advance(SECOND);
        clock.settle().unwrap();
        assert_eq!(pool.stats().threads_started, 2 * round);
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_thread_that_the_system_refuses_rejects_the_task() {
    let builder = Pool::builder().max(1).stack_size(1 << 60);
    let pool = builder.build().unwrap();
    for _ in 0..2 {
        let rejected = pool.execute(|| ()).unwrap_err();
        assert!(
            matches!(rejected.reason(), Reason::NoThread(_)),
            "{rejected}"
        );
    }
    pool.shutdown();
    let stats = pool.stats();
    assert!(stats.state.is_terminated(), "{stats}");
    assert_eq!((stats.pool_size, stats.threads_started), (0, 0));
}

#[test]
fn a_limit_of_zero_is_refused() {
    let error = Pool::builder().max(0).build().unwrap_err();
    assert_eq!(error, BuildError::Sizes(InvalidSizes::ZeroMax));
}
