//! SIZE: keep-alive and resizing.

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("SIZE-01", a_pool_needs_a_worker),
    case!("SIZE-01", core_must_not_exceed_max: Growth),
    case!("SIZE-02", the_pool_shrinks_to_core: Growth, Saturation, Counts(PoolSize)).in_real_time(),
    case!("SIZE-02", a_pool_with_no_core_shrinks_to_nothing: Growth, Counts(PoolSize)),
    case!("SIZE-02", workers_retire_exactly_at_the_keep_alive: Growth, Saturation, Counts(PoolSize), Clock),
    case!("SIZE-03", the_first_worker_can_retire_first: Growth, Saturation, Counts(PoolSize)),
    case!("SIZE-04", core_workers_stay_by_default: Growth, Counts(PoolSize)),
    case!("SIZE-04", core_timeout_reaches_idle_workers: Resizing, Counts(PoolSize)),
    case!("SIZE-05", core_timeout_needs_a_keep_alive: Resizing),
    case!("SIZE-06", the_last_worker_retires_as_a_task_arrives: Growth, Clock),
    case!("SIZE-06", a_busy_worker_drains_the_queue_before_retiring: Growth, Queue),
    case!("SIZE-07", a_bad_resize_is_refused: Growth, Resizing, Saturation),
    case!("SIZE-08", raising_core_starts_workers_for_queued_tasks: Growth, Resizing, Counts(PoolSize)),
    case!("SIZE-09", lowering_core_waits_for_the_keep_alive: Growth, Resizing, Counts(PoolSize), Clock),
    case!("SIZE-10", raising_max_starts_no_worker: Resizing, Saturation, Counts(PoolSize)),
    case!("SIZE-11", lowering_max_retires_workers_once_idle: Growth, Resizing, Saturation, Counts(PoolSize)),
    case!("SIZE-11", lowering_max_retires_workers_already_idle: Growth, Resizing, Saturation, Counts(PoolSize)),
    case!("SIZE-12", a_shorter_keep_alive_reaches_idle_workers: Growth, Resizing, Counts(PoolSize)),
];

fn a_pool_needs_a_worker(cx: &Context) -> Check {
    expect("whether a pool of size 0 can be built", cx.build(Setup::fixed(0)).is_ok(), false)?;
    expect("whether one of size 1 can", cx.build(Setup::fixed(1)).is_ok(), true)
}

fn core_must_not_exceed_max(cx: &Context) -> Check {
    expect("whether core 2, max 1 can be built", cx.build(Setup::growing(2, 1)).is_ok(), false)?;
    expect("whether core 0, max 1 can", cx.build(Setup::growing(0, 1)).is_ok(), true)
}

fn the_pool_shrinks_to_core(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(1, 3).queue(1).keep_alive(SHORT))?;
    grow(cx, &pool, 1, 3)?.open();
    cx.advance(SHORT)?;
    cx.has_workers(&pool, 1)
}

fn a_pool_with_no_core_shrinks_to_nothing(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(0, 1).keep_alive(SHORT))?;
    cx.occupy(&pool, 1)?.open();
    cx.advance(SHORT)?;
    cx.has_workers(&pool, 0)
}

fn workers_retire_exactly_at_the_keep_alive(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(2, 4).queue(1).keep_alive(SHORT))?;
    let gate = grow(cx, &pool, 2, 4)?;
    cx.advance(LONG)?; // Time spent busy does not count.
    gate.open();
    cx.advance(SHORT - MOMENT)?;
    cx.has_workers(&pool, 4)?;
    cx.advance(MOMENT)?; // All four time out together, and only two may go.
    cx.has_workers(&pool, 2)?;
    cx.advance(LONG)?;
    cx.has_workers(&pool, 2)
}

fn the_first_worker_can_retire_first(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(1, 2).queue(1).keep_alive(SHORT))?;
    let first = cx.occupy(&pool, 1)?;
    pool.execute(nothing)?;
    cx.occupy(&pool, 1)?; // The queue is full, so this is a second worker, which stays busy.
    first.open();
    cx.advance(SHORT)?;
    cx.has_workers(&pool, 1)
}

fn core_workers_stay_by_default(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(2, 3).keep_alive(SHORT))?;
    cx.occupy(&pool, 2)?.open();
    cx.advance(2 * SHORT)?;
    cx.has_workers(&pool, 2)
}

fn core_timeout_reaches_idle_workers(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2).keep_alive(SHORT))?;
    cx.occupy(&pool, 2)?.open();
    cx.settle()?;
    pool.resize(Resize::CoreTimeout(true))?;
    cx.advance(SHORT)?;
    cx.has_workers(&pool, 0)?;
    cx.occupy(&pool, 1).map(drop)
}

#[track_caller]
fn is_refused(pool: &Pool, change: Resize) -> Check {
    expect(&format!("whether {change:?} is refused"), pool.resize(change).is_err(), true)
}

fn core_timeout_needs_a_keep_alive(cx: &Context) -> Check {
    let no_keep_alive = Setup::fixed(1).keep_alive(Duration::ZERO);
    let both = cx.build(no_keep_alive.clone().core_timeout());
    expect("whether both can be built", both.is_ok(), false)?;
    is_refused(&cx.pool(Setup::fixed(1).core_timeout())?, Resize::KeepAlive(Duration::ZERO))?;
    is_refused(&cx.pool(no_keep_alive)?, Resize::CoreTimeout(true))
}

fn the_last_worker_retires_as_a_task_arrives(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::growing(0, 1).keep_alive(SHORT))?, Log::new());
    for tasks in 1..=1 + ROUNDS {
        cx.clock().advance(SHORT); // With no settling, the worker is on its way out.
        pool.execute(ran.task(()))?;
        cx.at_rest("the number of tasks that ran", || ran.len(), tasks)?;
    }
    Ok(())
}

fn a_busy_worker_drains_the_queue_before_retiring(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::growing(0, 1).keep_alive(SHORT))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    pool.execute(ran.task("a"))?;
    pool.execute(ran.task("b"))?;
    cx.advance(2 * SHORT)?;
    gate.open();
    cx.at_rest("the tasks that ran", || ran.entries(), ["a", "b"])
}

fn a_bad_resize_is_refused(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(2, 3).queue(1))?;
    is_refused(&pool, Resize::Core(4))?;
    is_refused(&pool, Resize::Max(1))?;
    grow(cx, &pool, 2, 3)?;
    submitter_is_told(&pool, nothing, Told::Saturated)
}

fn raising_core_starts_workers_for_queued_tasks(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(1, 8))?;
    let gate = cx.occupy(&pool, 1)?;
    pool.execute(gate.task())?;
    pool.execute(gate.task())?;
    pool.resize(Resize::Core(2))?; // No more than the increase.
    cx.has_workers(&pool, 2)?;
    cx.at_rest("the number of tasks running", || gate.arrivals(), 2)?;
    pool.resize(Resize::Core(8))?; // No more than the queue's length.
    cx.has_workers(&pool, 3)?;
    cx.at_rest("the number of tasks running", || gate.arrivals(), 3)
}

fn lowering_core_waits_for_the_keep_alive(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3).keep_alive(SHORT))?;
    cx.occupy(&pool, 3)?.open();
    cx.settle()?;
    pool.resize(Resize::Core(1))?;
    cx.advance(SHORT - MOMENT)?;
    cx.has_workers(&pool, 3)?;
    cx.advance(MOMENT)?;
    cx.has_workers(&pool, 1)
}

fn raising_max_starts_no_worker(cx: &Context) -> Check {
    let (pool, gate) = cx.saturated(Setup::fixed(1))?;
    pool.resize(Resize::Max(4))?;
    cx.has_workers(&pool, 1)?;
    pool.execute(gate.task())?; // The next overflow does.
    cx.has_workers(&pool, 2)
}

fn lowering_max_retires_workers_once_idle(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(1, 3).queue(1))?;
    let gate = grow(cx, &pool, 1, 3)?;
    pool.resize(Resize::Max(2))?;
    cx.has_workers(&pool, 3)?;
    gate.open();
    cx.has_workers(&pool, 2)
}

fn lowering_max_retires_workers_already_idle(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(1, 3).queue(1))?;
    grow(cx, &pool, 1, 3)?.open();
    cx.has_workers(&pool, 3)?;
    pool.resize(Resize::Max(2))?;
    cx.has_workers(&pool, 2)
}

fn a_shorter_keep_alive_reaches_idle_workers(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(0, 1).keep_alive(LONG))?;
    pool.execute(nothing)?;
    cx.has_workers(&pool, 1)?;
    pool.resize(Resize::KeepAlive(SHORT))?;
    cx.advance(SHORT)?;
    cx.has_workers(&pool, 0)
}
