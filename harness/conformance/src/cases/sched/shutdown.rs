//! What the two shutdowns do to timers.

use super::*;

pub(crate) const CASES: &[Case] = &[
    case!("SCHED-11", one_shot_tasks_still_run: TypesOf("ctl")),
    case!("SCHED-11", the_policy_cancels_only_what_is_not_due: TypesOf("ctl")),
    case!("SCHED-11", a_timer_racing_shutdown_runs_or_is_rejected: TypesOf("ctl")),
    case!("SCHED-12", a_waiting_series_is_cancelled: TypesOf("ctl")),
    case!("SCHED-12", a_run_in_progress_finishes: TypesOf("ctl")),
    case!("SCHED-13", a_series_can_outlive_shutdown: TypesOf("ctl")),
    case!("SCHED-14", stop_returns_every_timer: TypesOf("ctl")),
    case!("SCHED-14", stop_ends_a_series_that_would_carry_on: TypesOf("ctl")),
];

fn one_shot_tasks_still_run(cx: &Context) -> Check {
    let pool = cx.keep(defaults(cx, 2).build()?);
    let timers = [pool.schedule(SECOND, seconds_now)?, pool.schedule(2 * SECOND, seconds_now)?];
    pool.shutdown();
    submitter_is_told(&pool, nothing, Told::ShutDown)?;
    cx.advance(SECOND)?;
    expect("the state with a timer left", pool.state(), RunState::Shutdown)?;
    cx.advance(SECOND)?;
    expect("the starts", timers.map(|timer| timer.try_get()), [Some(Ok(1)), Some(Ok(2))])?;
    expect("the state", pool.state(), RunState::Terminated)
}

fn the_policy_cancels_only_what_is_not_due(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1))?;
    let gate = cx.occupy(&pool, 1)?;
    let (due, not_due) = (pool.schedule(SECOND, nothing)?, pool.schedule(LONG, nothing)?);
    cx.advance(SECOND)?;
    pool.shutdown();
    expect("the timer that is not due", not_due.state(), HandleState::Cancelled)?;
    gate.open();
    cx.at_rest("the state", || pool.state(), RunState::Terminated)?;
    expect("the timer that was due", due.state(), HandleState::Succeeded)
}

fn a_timer_racing_shutdown_runs_or_is_rejected(cx: &Context) -> Check {
    for _ in 0..ROUNDS {
        let pool = cx.keep(defaults(cx, 0).build()?);
        let theirs = Arc::clone(&pool);
        let submitter = Caller::start(move || theirs.schedule(SECOND, nothing));
        pool.shutdown();
        cx.advance(SECOND)?;
        let fate = submitter.result()?.map(|timer| timer.state());
        let fate = fate.as_ref().map_err(Rejected::reason);
        expect_match!("its fate", fate, Ok(HandleState::Succeeded) | Err(Reason::ShutDown))?;
        expect("the state", pool.state(), RunState::Terminated)?;
    }
    Ok(())
}

fn a_waiting_series_is_cancelled(cx: &Context) -> Check {
    let pool = cx.keep(defaults(cx, 1).build()?);
    let series = pool.schedule_at_fixed_rate(Duration::ZERO, LONG, nothing)?;
    cx.settle()?;
    pool.shutdown();
    expect("the outcome", series.get_timeout(Duration::ZERO), Err(GetError::Cancelled.into()))?;
    cx.at_rest("the state", || pool.state(), RunState::Terminated)
}

fn a_run_in_progress_finishes(cx: &Context) -> Check {
    let (pool, starts) = (cx.keep(defaults(cx, 1).build()?), Log::new());
    // An interrupt would end the run's sleep, and the series with that error.
    let series = pool.schedule_at_fixed_rate(Duration::ZERO, SECOND, runs_of(&starts, &[3]))?;
    cx.settle()?;
    pool.shutdown();
    pass_seconds(cx, 2)?;
    expect("the state during the run", pool.state(), RunState::Shutdown)?;
    cx.advance(SECOND)?;
    expect("the state after it", pool.state(), RunState::Terminated)?;
    expect("the starts", starts.entries(), [0])?;
    expect("the outcome", series.get(), Err(GetError::Cancelled.into()))
}

fn a_series_can_outlive_shutdown(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1).periodic_after_shutdown(AfterShutdown::Run))?;
    let starts = Log::new();
    let series = pool.schedule_at_fixed_rate(SECOND, SECOND, runs_of(&starts, &[]))?;
    pool.shutdown();
    pass_seconds(cx, 3)?;
    expect("the starts", starts.entries(), [1, 2, 3])?;
    expect("the state", pool.state(), RunState::Shutdown)?;
    pool.set_periodic_after_shutdown(AfterShutdown::Cancel);
    cx.at_rest("the state with the policy off", || pool.state(), RunState::Terminated)?;
    expect("the outcome", series.get(), Err(GetError::Cancelled.into()))
}

fn stop_returns_every_timer(cx: &Context) -> Check {
    let (pool, starts) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    cx.occupy(&pool, 1)?;
    let due = pool.submit(starts.task(0))?;
    let not_due = pool.schedule(LONG, starts.task(0))?;
    let series = pool.schedule_at_fixed_rate(LONG, LONG, runs_of(&starts, &[]))?;
    let returned = pool.shutdown_now();
    expect("the number returned", returned.len(), 3)?;
    expect("which are done", [due.is_done(), not_due.is_done(), series.is_done()], [false; 3])?;
    returned.into_iter().for_each(Task::run);
    expect("the one-shot tasks", [due.state(), not_due.state()], [HandleState::Cancelled; 2])?;
    expect("the series", series.get(), Err(GetError::Cancelled.into()))?;
    expect("the number of bodies that ran", starts.len(), 0)
}

fn stop_ends_a_series_that_would_carry_on(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1).periodic_after_shutdown(AfterShutdown::Run))?;
    let gate = cx.gate();
    let theirs = gate.clone();
    let series = pool.schedule_at_fixed_rate(Duration::ZERO, SECOND, move || theirs.pass())?;
    gate.await_arrivals(1);
    expect("the number returned", pool.shutdown_now().len(), 0)?;
    gate.open();
    cx.at_rest("the state", || pool.state(), RunState::Terminated)?;
    expect("the outcome", series.get(), Err(GetError::Cancelled.into()))
}
