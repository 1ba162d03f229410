//! What a pool may use up: SAFE-07, -11 and -15.

use poollab_core::{Limits, available_parallelism};

use crate::cases::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("SAFE-07", ctl_has_bounded_defaults: TypesOf("ctl")),
    case!("SAFE-07", condvar_has_bounded_defaults: TypesOf("condvar")),
    case!("SAFE-07", per_task_has_bounded_defaults: TypesOf("per-task")),
    case!("SAFE-07", stealing_has_bounded_defaults: TypesOf("stealing")),
    case!("SAFE-11", core_and_max_change_together: Elastic),
    case!("SAFE-15", an_idle_pool_stops_setting_alarms: Clock),
    case!("SAFE-15", a_pool_with_no_core_stops_setting_alarms: Clock, Growth),
];

#[track_caller]
fn has_limits(pool: &dyn ExecutorService, max: usize, capacity: usize) -> Check {
    let Limits { max: its_max, queue, .. } = pool.stats().limits;
    expect("the default max and capacity", (its_max, queue), (max, Capacity::Bounded(capacity)))
}

fn ctl_has_bounded_defaults(_: &Context) -> Check {
    has_limits(&poollab_ctl::Pool::builder().build()?, available_parallelism(), 65_536)
}

fn condvar_has_bounded_defaults(_: &Context) -> Check {
    has_limits(&poollab_condvar::Pool::builder().build()?, available_parallelism(), 65_536)
}

fn per_task_has_bounded_defaults(_: &Context) -> Check {
    has_limits(&poollab_per_task::Pool::builder().build()?, 12_000, 0)
}

fn stealing_has_bounded_defaults(_: &Context) -> Check {
    has_limits(&poollab_stealing::Pool::builder().build()?, available_parallelism(), 65_536)
}

fn core_and_max_change_together(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(2, 4))?;
    let sizes = || (pool.elastic().sizes().core, pool.elastic().sizes().max);
    pool.elastic().resize(8, 16)?;
    expect("core and max", sizes(), (8, 16))?;
    cx.occupy(&pool, 5)?.open();
    pool.elastic().resize(1, 1)?;
    cx.has_workers(&pool, 1)?;
    for (core, max) in [(3, 2), (0, 0)] {
        expect("whether a bad pair is refused", pool.elastic().resize(core, max).is_err(), true)?;
        expect("core and max afterwards", sizes(), (1, 1))?;
    }
    Ok(())
}

/// Only an alarm could wake a pool that is at rest. One is allowed, for a worker to retire by.
fn stops_setting_alarms(cx: &Context, setup: Setup) -> Check {
    let pool = cx.pool(setup)?;
    cx.occupy(&pool, 1)?.open();
    cx.settle()?;
    let soon = cx.clock().now() + Duration::from_secs(1);
    expect("an alarm within a second", cx.clock().next_alarm().filter(|&at| at < soon), None)?;
    cx.advance(LONG)?;
    expect("the next alarm, an hour later", cx.clock().next_alarm(), None)
}

fn an_idle_pool_stops_setting_alarms(cx: &Context) -> Check {
    stops_setting_alarms(cx, Setup::fixed(2))
}

fn a_pool_with_no_core_stops_setting_alarms(cx: &Context) -> Check {
    stops_setting_alarms(cx, Setup::growing(0, 1))
}
