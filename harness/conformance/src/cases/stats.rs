//! STATS: the counters.

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("STATS-01", the_size_counts_busy_workers: Counts(PoolSize)),
    case!("STATS-01", the_size_counts_idle_workers: Counts(PoolSize), Queue),
    case!("STATS-01", a_terminated_pool_has_no_workers: Counts(PoolSize), Shutdown),
    case!("STATS-02", active_counts_workers_inside_a_task: Counts(Active)),
    case!("STATS-03", the_largest_size_survives_termination: Service),
    case!("STATS-03", the_largest_size_survives_shrinking: Elastic, Saturation),
    case!("STATS-04", completed_counts_failures_and_outlives_workers: Counts(Completed), Shutdown),
    case!("STATS-04", completed_counts_cancelled_tasks: Counts(Completed), Handles, Queue),
    case!("STATS-05", completed_never_falls: Counts(Completed), Shutdown),
    case!("STATS-06", the_task_count_is_completed_and_active: Service),
    case!("STATS-06", queued_tasks_count_until_drained: Counts(Queued), Queue, ShutdownNow),
    case!("STATS-06", the_task_count_falls_with_remove_and_purge: Elastic),
    case!("STATS-07", rejected_tasks_are_not_counted: Service, Saturation),
    case!("STATS-08", a_handle_is_resolved_before_its_task_is_counted: Counts(Completed), Handles, TaskHooks),
];

fn the_size_counts_busy_workers(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3))?;
    cx.occupy(&pool, 3)?;
    cx.has_workers(&pool, 3)
}

fn the_size_counts_idle_workers(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    cx.occupy(&pool, 2)?.open();
    cx.has_workers(&pool, 2)
}

fn a_terminated_pool_has_no_workers(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    cx.occupy(&pool, 2)?.open();
    pool.shutdown();
    pool.await_termination(LONG)?;
    expect("the pool size", pool.size(), 0)
}

fn active_counts_workers_inside_a_task(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3))?;
    let active = || pool.count(Counter::Active);
    let (one, two) = (cx.occupy(&pool, 1)?, cx.occupy(&pool, 2)?);
    cx.at_rest("the active count", active, 3)?;
    two.open();
    cx.at_rest("the active count", active, 1)?;
    one.open();
    cx.at_rest("the active count", active, 0)
}

fn the_largest_size_survives_termination(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3))?;
    cx.occupy(&pool, 3)?.open();
    pool.service().close();
    expect("the largest size", pool.stats().largest, 3)
}

fn the_largest_size_survives_shrinking(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(1, 3).queue(1).keep_alive(SHORT))?;
    grow(cx, &pool, 1, 3)?.open();
    cx.advance(SHORT)?;
    cx.has_workers(&pool, 1)?;
    expect("the largest size", pool.stats().largest, 3)
}

fn completed_counts_failures_and_outlives_workers(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3))?;
    let completed = || pool.count(Counter::Completed);
    let gate = cx.occupy(&pool, 1)?;
    pool.execute(nothing)?;
    pool.execute(boom)?;
    cx.at_rest("the completed count", completed, 2)?;
    gate.open();
    pool.shutdown();
    cx.terminates(&pool)?;
    expect("the completed count with no workers left", completed(), 3)
}

fn completed_counts_cancelled_tasks(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let gate = cx.occupy(&pool, 1)?;
    pool.submit(nothing)?.cancel();
    gate.open();
    cx.at_rest("the completed count", || pool.count(Counter::Completed), 2)
}

fn completed_never_falls(cx: &Context) -> Check {
    let (pool, readings) = (cx.pool(Setup::fixed(2))?, Log::new());
    let read = |pool: &Pool| pool.count(Counter::Completed);
    let log = readings.clone();
    let reader = Caller::start(pool.later(move |pool| {
        for _ in 0..4 * ROUNDS * ROUNDS {
            log.push(read(pool));
            thread::yield_now();
        }
    }));
    // A worker that dies or exits moves its count to the pool's, where a reader could miss it.
    let tasks = [boom, nothing].repeat(ROUNDS);
    let accepted = tasks.into_iter().filter(|&task| pool.execute(task).is_ok()).count();
    pool.shutdown();
    reader.result()?;
    cx.at_rest("the completed count", || read(&pool), accepted)?;
    readings.push(accepted);
    let readings = readings.entries();
    expect("a fall between two readings", readings.windows(2).find(|two| two[1] < two[0]), None)
}

fn the_task_count_is_completed_and_active(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3))?;
    pool.execute(nothing)?;
    cx.occupy(&pool, 2)?;
    expect("the task count", pool.stats().task_count(), 1 + 2)
}

fn queued_tasks_count_until_drained(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    pool.execute(nothing)?;
    pool.execute(nothing)?;
    cx.at_rest("the queued count", || pool.count(Counter::Queued), 2)?;
    pool.shutdown_now();
    cx.at_rest("the queued count after shutdown_now", || pool.count(Counter::Queued), 0)
}

fn the_task_count_falls_with_remove_and_purge(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    let (removed, cancelled) = (pool.submit(nothing)?, pool.submit(nothing)?);
    cancelled.cancel();
    expect("the task count", pool.stats().task_count(), 3)?;
    pool.elastic().remove(&removed);
    expect("the task count after remove", pool.stats().task_count(), 2)?;
    pool.elastic().purge();
    expect("the task count after purge", pool.stats().task_count(), 1)
}

fn rejected_tasks_are_not_counted(cx: &Context) -> Check {
    let (pool, gate) = cx.saturated(Setup::fixed(1))?;
    let accepted = pool.stats().task_count();
    submitter_is_told(&pool, nothing, Told::Saturated)?;
    expect("the task count after a rejection", pool.stats().task_count(), accepted)?;
    gate.open();
    pool.service().close();
    let stats = pool.stats();
    expect(
        "the final task and completed counts",
        [stats.task_count(), stats.completed],
        [accepted; 2],
    )
}

fn a_handle_is_resolved_before_its_task_is_counted(cx: &Context) -> Check {
    let hook = cx.gate();
    let held = hook.clone();
    let pool = cx.pool(Setup::fixed(1).after_task(move |_, _| held.pass()))?;
    expect("the outcome", pool.submit(|| 42)?.get(), Ok(42))?;
    cx.at_rest("the completed count during the hook", || pool.count(Counter::Completed), 0)?;
    hook.open();
    cx.at_rest("the completed count afterwards", || pool.count(Counter::Completed), 1)
}
