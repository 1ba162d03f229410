//! What stages keep, and for how long.

use std::sync::Arc;
use std::time::Duration;

use poollab_completable::{Failure, Stage, Timer, any_of};
use poollab_core::prelude::*;
use poollab_core::sync::ManualClock;

/// Fails if `round` leaves as much as a byte behind each time.
#[track_caller]
fn leaves_nothing_behind(round: impl Fn()) {
    const ROUNDS: i64 = 10_000;
    let kept = allocation_counter::measure(|| (0..ROUNDS).for_each(|_| round())).bytes_current;
    assert!(kept < ROUNDS, "{kept} bytes were kept");
}

#[test]
fn a_signal_that_never_comes_forgets_the_races_that_it_lost() {
    let (_never, signal) = Stage::<u32>::pending();
    let signal = signal.shared();
    leaves_nothing_behind(|| {
        let (completer, reply) = Stage::pending();
        let first = any_of([signal.branch(), reply]);
        completer.complete(1);
        assert_eq!(first.join(), Ok(1));
    });
    leaves_nothing_behind(|| drop(signal.branch()));
    leaves_nothing_behind(|| assert!(signal.branch().cancel()));
}

#[test]
fn forgetting_spares_every_branch_that_is_still_wanted() {
    let (completer, source) = Stage::pending();
    let (source, calls) = (source.shared(), crate::Tally::default());
    let mut held = Vec::new();
    for _ in 0..100 {
        let calls = calls.clone();
        source.branch().when_complete(move |_| calls.add());
        held.push(source.branch());
        drop(source.branch());
    }
    assert_eq!(calls.get(), 0);
    completer.complete(7);
    assert_eq!(calls.get(), 100);
    assert!(held.iter().all(|branch| branch.try_get() == Some(Ok(7))));
}

#[test]
fn a_rejected_callback_is_freed_while_its_failure_lives() {
    let closed = Arc::new(poollab_ctl::Pool::builder().build().unwrap());
    closed.shutdown();
    leaves_nothing_behind(|| {
        let capture = Arc::new(());
        let stage = Stage::completed(capture.clone()).then_apply_async_on(closed.clone(), Ok);
        assert!(matches!(stage.try_get(), Some(Err(Failure::Rejected(_)))));
        assert_eq!(Arc::strong_count(&capture), 1);
    });
}

#[test]
fn a_timer_frees_its_fallback_as_the_stage_ends() {
    let (timer, fallback) = (Timer::on(&ManualClock::new()), Arc::new(0));
    let (completer, stage) = Stage::pending();
    let stage = stage.complete_on_timeout_on(&timer, fallback.clone(), Duration::MAX);
    assert_eq!(Arc::strong_count(&fallback), 2);
    completer.complete(Arc::new(1));
    assert_eq!(
        (Arc::strong_count(&fallback), *stage.join().unwrap()),
        (1, 1)
    );
}

#[test]
fn a_dropped_timer_keeps_its_limits_and_then_its_threads_end() {
    let clock = ManualClock::new();
    let (_completer, stage) = Stage::pending();
    let second = Duration::from_secs(1);
    let stage = stage.complete_on_timeout_on(&Timer::on(&clock), 1, second);
    let stage = stage.then_apply(|n| Ok(n + 1));
    clock.advance(second);
    clock.settle().unwrap();
    assert_eq!((stage.try_get(), clock.next_alarm()), (Some(Ok(2)), None));
}

#[test]
fn a_run_of_plain_callbacks_shares_one_cell() {
    let (completer, first) = Stage::pending();
    let mut last = None;
    let chain = || last = Some((0..1000).fold(first, |stage, _| stage.then_apply(|n| Ok(n + 1))));
    let allocations = allocation_counter::measure(chain).count_total;
    assert!(allocations < 20, "{allocations} allocations");
    completer.complete(0);
    assert_eq!(last.unwrap().join(), Ok(1000));
}
