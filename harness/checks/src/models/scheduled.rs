//! The scheduled pool: timers and series against cancellation, shutdown and the clock.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::sync::{Instant, ManualClock};
use poollab_ctl::ScheduledPool;
use poollab_ctl::scheduled::{AfterShutdown, Builder, PeriodicHandle};

use super::executors::ADMISSION;
use super::handle::{CANCEL_OUTCOMES, cancel_outcome};
use crate::failure::awaiting;
use crate::model::{Model, TICK, actor_with, either, settle, unexplored};
use crate::probe::{Count, Probe};
use crate::story::{note, scene};
use crate::subject::{Watched, configured};

pub(super) fn models() -> Vec<Model> {
    let runs = &["never ran", "ran once"];
    vec![
        Model::new(
            "scheduled/schedule-vs-shutdown",
            ADMISSION,
            schedule_vs_shutdown,
        ),
        Model::new(
            "scheduled/schedule-vs-cancelling-shutdown",
            &["cancelled", "rejected"],
            vs_cancelling_shutdown,
        ),
        Model::new("scheduled/cancel-vs-due", CANCEL_OUTCOMES, cancel_vs_due),
        Model::new(
            "scheduled/cancel-vs-shutdown",
            &["terminated"],
            cancel_vs_shutdown,
        ),
        Model::new("scheduled/earlier-timer", &["on time"], earlier_timer),
        Model::new(
            "scheduled/expiry-vs-schedule",
            &["on time"],
            expiry_vs_schedule,
        ),
        Model::new(
            "scheduled/schedule-vs-no-core",
            &["ran"],
            schedule_vs_no_core,
        ),
        Model::new("scheduled/series-vs-cancel", runs, series_vs_cancel),
        Model::new("scheduled/series-vs-shutdown", runs, series_vs_shutdown),
    ]
}

/// A pool of one worker, and its clock.
fn build(settings: fn(Builder) -> Builder) -> (Watched<ScheduledPool>, ManualClock) {
    let clock = ManualClock::new();
    let it = Watched::new(Options::default().clock(&clock), |options| {
        let builder = settings(configured(ScheduledPool::builder(), options).core(1));
        Arc::new(builder.build().expect("the settings are valid"))
    });
    (it, clock)
}

/// The same, once its worker has started and parked.
fn with_idle_worker(settings: fn(Builder) -> Builder) -> (Watched<ScheduledPool>, ManualClock) {
    let (it, clock) = build(settings);
    unexplored(|| {
        it.pool.execute(|| ()).expect("the pool is running");
        settle(&clock);
    });
    scene("has a pool with 1 idle worker");
    (it, clock)
}

fn schedule_vs_shutdown() -> &'static str {
    let ((it, _), probe) = (build(|it| it), Probe::default());
    let closer = actor_with(&it.pool, "closer", ScheduledPool::shutdown);
    let accepted = it.pool.schedule(Duration::ZERO, probe.task()).is_ok();
    closer.join();
    it.finish();
    probe.assert_fate(accepted);
    either(accepted, "ran", "rejected")
}

/// The clock stands still, so a timer that the shutdown missed would hold the pool up for ever.
fn vs_cancelling_shutdown() -> &'static str {
    let (it, _) = with_idle_worker(|it| it.delayed_after_shutdown(AfterShutdown::Cancel));
    let probe = Probe::default();
    let closer = actor_with(&it.pool, "closer", ScheduledPool::shutdown);
    let timer = it.pool.schedule(TICK, probe.task()).ok();
    closer.join();
    it.finish();
    probe.assert_fate(false);
    assert!(timer.as_ref().is_none_or(|timer| timer.is_done()));
    either(timer.is_some(), "cancelled", "rejected")
}

fn cancel_vs_due() -> &'static str {
    let ((it, clock), probe) = (with_idle_worker(|it| it), Probe::default());
    let timer = it
        .pool
        .schedule(TICK, probe.task_that(|| ()))
        .expect("there is room");
    clock.advance(TICK);
    let cancelled = timer.cancel_and_interrupt();
    let got = awaiting("a handle to resolve", || timer.get());
    unexplored(|| it.shut_down());
    let outcome = cancel_outcome(cancelled, &got, &probe);
    probe.assert_fate(outcome != "never started");
    outcome
}

/// A timer that is kept after shutdown is all that holds the pool up, until it is cancelled.
fn cancel_vs_shutdown() -> &'static str {
    let (it, _) = with_idle_worker(|it| it.remove_on_cancel(false));
    let timer = unexplored(|| it.pool.schedule(TICK, || ())).expect("there is room");
    let closer = actor_with(&it.pool, "closer", ScheduledPool::shutdown);
    assert!(timer.cancel());
    closer.join();
    it.finish();
    "terminated"
}

fn assert_due(ticks: u32) {
    assert!(
        Instant::now() >= Instant::default() + TICK * ticks,
        "a timer ran early"
    );
}

/// The worker is going to sleep until a late timer when an earlier one comes.
fn earlier_timer() -> &'static str {
    let (it, clock) = with_idle_worker(|it| it);
    let [late, early] = [2, 1].map(|ticks| {
        let timer = it.pool.schedule(TICK * ticks, move || assert_due(ticks));
        timer.expect("there is room")
    });
    clock.advance(TICK);
    assert_eq!(awaiting("a timer that is due", || early.get()), Ok(()));
    assert!(late.cancel());
    unexplored(|| it.shut_down());
    "on time"
}

/// The only worker retires as a timer comes that is not due for a while.
fn expiry_vs_schedule() -> &'static str {
    let (it, clock) = with_idle_worker(|it| it.core_timeout(true).keep_alive(TICK));
    clock.advance(TICK);
    let timer = it
        .pool
        .schedule(TICK, || assert_due(2))
        .expect("there is room");
    settle(&clock);
    unexplored(|| {
        clock.advance(TICK);
        assert_eq!(awaiting("a timer that is due", || timer.get()), Ok(()));
        it.shut_down();
    });
    "on time"
}

/// A series whose first run is due now, and its count of runs.
fn start_series(pool: &ScheduledPool) -> (PeriodicHandle<Infallible>, Count) {
    let runs = Count::default();
    let counted = runs.clone();
    let run = move || {
        note("runs the periodic task");
        counted.add();
    };
    let series = pool.schedule_at_fixed_rate(Duration::ZERO, TICK, run);
    (series.expect("there is room"), runs)
}

/// The cancellation may come while the series is out of the queue, between two runs.
fn series_vs_cancel() -> &'static str {
    let (it, clock) = with_idle_worker(|it| it);
    let (series, runs) = start_series(&it.pool);
    assert!(series.cancel());
    settle(&clock);
    assert_eq!(
        it.pool.stats().queued,
        0,
        "a cancelled series stayed in the queue"
    );
    unexplored(|| it.shut_down());
    ["never ran", "ran once"][runs.get()]
}

fn series_vs_shutdown() -> &'static str {
    let (it, _) = with_idle_worker(|it| it);
    let (series, runs) = start_series(&it.pool);
    it.shut_down();
    assert!(series.is_done(), "a series outlived its pool");
    ["never ran", "ran once"][runs.get()]
}

/// The first timer arrives as the core size drops to zero. It must still get a worker.
fn schedule_vs_no_core() -> &'static str {
    let (it, _) = build(|builder| builder);
    let resizer = actor_with(&it.pool, "resizer", |pool| pool.set_core(0));
    let timer = it
        .pool
        .schedule(Duration::ZERO, || ())
        .expect("there is room");
    resizer.join();
    assert_eq!(awaiting("the timer to run", || timer.get()), Ok(()));
    unexplored(|| it.shut_down());
    "ran"
}
