//! Tasks that run once.

use super::*;

pub(crate) const CASES: &[Case] = &[
    case!("SCHED-01", a_task_starts_when_due_and_no_sooner: TypesOf("ctl")),
    case!("SCHED-01", caller_runs_does_not_start_a_timer_early: TypesOf("ctl")),
    case!("SCHED-02", tasks_start_by_due_time_and_then_by_arrival: TypesOf("ctl")),
    case!("SCHED-02", an_earlier_task_is_not_held_up: TypesOf("ctl")),
    case!("SCHED-02", a_long_task_holds_up_only_its_own_worker: TypesOf("ctl")),
    case!("SCHED-08", an_executed_panic_is_reported: TypesOf("ctl")),
    case!("SCHED-09", the_pool_stays_at_core: TypesOf("ctl")),
    case!("SCHED-10", a_cancelled_timer_can_be_left_until_due_or_purged: TypesOf("ctl")),
];

fn a_task_starts_when_due_and_no_sooner(cx: &Context) -> Check {
    let (pool, ran) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    let later = pool.schedule(LONG, ran.task("later"))?;
    pool.schedule(Duration::ZERO, ran.task("now"))?;
    cx.at_rest("the tasks that ran at once", || ran.entries(), ["now"])?;
    cx.advance(LONG - MOMENT)?;
    expect("the tasks that ran just before the time", ran.entries(), ["now"])?;
    expect("the delay left", later.delay(), Some(MOMENT))?;
    cx.advance(MOMENT)?;
    expect("the tasks that ran on time", ran.entries(), ["now", "later"])?;
    expect("the delay of a task that has run", later.delay(), None)
}

fn caller_runs_does_not_start_a_timer_early(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1).queue_capacity(1).policy(Policy::CallerRuns))?;
    pool.schedule(LONG, nothing)?;
    let answer = pool.schedule(LONG, nothing).map(|_| Admission::Accepted);
    expect("the answer for a timer", told(answer), Told::Saturated)?;
    submitter_is_told(&pool, nothing, Told::RanOnCaller)
}

fn tasks_start_by_due_time_and_then_by_arrival(cx: &Context) -> Check {
    let (pool, ran) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    for (seconds, name) in [(3, "f"), (1, "c"), (2, "e"), (1, "d"), (0, "a")] {
        pool.schedule(SECOND * seconds, ran.task(name))?;
    }
    pool.execute(ran.task("b"))?;
    cx.advance(LONG)?;
    gate.open();
    cx.at_rest("the order of the runs", || ran.entries(), ["a", "b", "c", "d", "e", "f"])
}

fn an_earlier_task_is_not_held_up(cx: &Context) -> Check {
    let (pool, starts) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    for seconds in [5, 3, 1] {
        pool.schedule(SECOND * seconds, starts.record(seconds_now))?;
        cx.settle()?;
    }
    pass_seconds(cx, 5)?;
    expect("the starts", starts.entries(), [1, 3, 5])
}

fn a_long_task_holds_up_only_its_own_worker(cx: &Context) -> Check {
    let (pool, gate) = (scheduled(cx, defaults(cx, 3))?, cx.gate());
    for seconds in [1, 1, 2] {
        pool.schedule(SECOND * seconds, gate.task())?;
    }
    cx.advance(SECOND)?;
    expect("the tasks started after one second", gate.arrivals(), 2)?;
    cx.advance(SECOND)?;
    expect("the tasks started after two", gate.arrivals(), 3)
}

fn an_executed_panic_is_reported(cx: &Context) -> Check {
    let reported = Log::new();
    let pool = scheduled(cx, defaults(cx, 1).on_uncaught_panic(report_to(&reported)))?;
    let timer = pool.schedule(SECOND, || 7)?;
    pool.execute(boom)?;
    cx.at_rest("the reported panics", || reported.entries(), ["boom"])?;
    expect("the panic count", pool.stats().panics, 1)?;
    cx.advance(SECOND)?;
    expect("the outcome of a timer that was waiting", timer.try_get(), Some(Ok(7)))
}

fn the_pool_stays_at_core(cx: &Context) -> Check {
    for (core, workers) in [(0, 1), (2, 2)] {
        let (pool, gate) = (scheduled(cx, defaults(cx, core))?, cx.gate());
        for _ in 0..4 {
            pool.execute(gate.task())?;
        }
        let running = || (gate.arrivals(), pool.stats().largest);
        cx.at_rest("the tasks started and the largest size", running, (workers, workers))?;
        pool.set_core(3);
        cx.at_rest("those after raising core", running, (3, 3))?;
    }
    Ok(())
}

fn a_cancelled_timer_can_be_left_until_due_or_purged(cx: &Context) -> Check {
    let (pool, ran) = (scheduled(cx, defaults(cx, 1).remove_on_cancel(false))?, Log::new());
    pool.schedule(SECOND, ran.task("soon"))?.cancel();
    pool.schedule(LONG, ran.task("late"))?.cancel();
    cx.at_rest("the queued count", || pool.stats().queued, 2)?;
    cx.advance(SECOND)?;
    expect("the queued count when one is due", pool.stats().queued, 1)?;
    expect("the number purged", pool.purge(), 1)?;
    expect("the queued count and the runs", (pool.stats().queued, ran.len()), (0, 0))
}
