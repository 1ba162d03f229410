//! Tasks that come back.

use poollab_ctl::scheduled::ScheduleError;

use super::*;

pub(crate) const CASES: &[Case] = &[
    case!("SCHED-03", a_fixed_rate_ignores_how_long_runs_take: TypesOf("ctl")),
    case!("SCHED-04", a_fixed_delay_counts_from_the_end_of_a_run: TypesOf("ctl")),
    case!("SCHED-05", missed_runs_follow_back_to_back: TypesOf("ctl")),
    case!("SCHED-05", a_full_queue_does_not_end_a_series: TypesOf("ctl")),
    case!("SCHED-06", a_zero_period_is_refused: TypesOf("ctl")),
    case!("SCHED-06", a_huge_period_holds_nothing_up: TypesOf("ctl")),
    case!("SCHED-07", an_error_ends_the_series: TypesOf("ctl")),
    case!("SCHED-07", cancelling_during_a_run_ends_the_series: TypesOf("ctl")),
    case!("SAFE-06", a_periodic_panic_is_counted: TypesOf("ctl")),
];

fn a_fixed_rate_ignores_how_long_runs_take(cx: &Context) -> Check {
    let (pool, starts) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    let series = pool.schedule_at_fixed_rate(SECOND, 3 * SECOND, runs_of(&starts, &[2, 1]))?;
    pass_seconds(cx, 8)?;
    expect("the starts", starts.entries(), [1, 4, 7])?;
    expect("the delay to the next", series.delay(), Some(2 * SECOND))
}

fn a_fixed_delay_counts_from_the_end_of_a_run(cx: &Context) -> Check {
    let (pool, starts) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    pool.schedule_with_fixed_delay(SECOND, 3 * SECOND, runs_of(&starts, &[2, 1]))?;
    pass_seconds(cx, 10)?;
    expect("the starts", starts.entries(), [1, 6, 10])
}

fn missed_runs_follow_back_to_back(cx: &Context) -> Check {
    let (pool, starts) = (scheduled(cx, defaults(cx, 2))?, Log::new());
    pool.schedule_at_fixed_rate(Duration::ZERO, 2 * SECOND, runs_of(&starts, &[5]))?;
    pool.execute(nothing)?; // A second worker stands idle through the overrun.
    pass_seconds(cx, 6)?;
    expect("the starts", starts.entries(), [0, 5, 5, 6])
}

fn a_full_queue_does_not_end_a_series(cx: &Context) -> Check {
    let (pool, starts) = (scheduled(cx, defaults(cx, 1).queue_capacity(1))?, Log::new());
    pool.schedule_at_fixed_rate(Duration::ZERO, 2 * SECOND, runs_of(&starts, &[1]))?;
    cx.settle()?;
    pool.schedule(LONG, nothing)?; // It takes the place that the running series left.
    pass_seconds(cx, 4)?;
    expect("the starts", starts.entries(), [0, 2, 4])
}

fn a_zero_period_is_refused(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1))?;
    let rate = pool.schedule_at_fixed_rate(SECOND, Duration::ZERO, nothing);
    expect_match!("a zero rate", rate, Err(ScheduleError::ZeroPeriod))?;
    let delay = pool.schedule_with_fixed_delay(SECOND, Duration::ZERO, nothing);
    expect_match!("a zero delay", delay, Err(ScheduleError::ZeroPeriod))?;
    expect("the queued count", pool.stats().queued, 0)
}

fn a_huge_period_holds_nothing_up(cx: &Context) -> Check {
    let (pool, starts) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    pool.schedule(Duration::MAX, starts.record(seconds_now))?;
    pool.schedule_at_fixed_rate(SECOND, Duration::MAX, runs_of(&starts, &[]))?;
    pool.schedule_with_fixed_delay(2 * SECOND, Duration::MAX, runs_of(&starts, &[]))?;
    pool.schedule(3 * SECOND, starts.record(seconds_now))?;
    pass_seconds(cx, 3)?;
    cx.advance(LONG)?;
    expect("the starts", starts.entries(), [1, 2, 3])
}

fn an_error_ends_the_series(cx: &Context) -> Check {
    let (pool, starts) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    let log = starts.clone();
    let series = pool.schedule_at_fixed_rate(SECOND, SECOND, move || {
        log.push(seconds_now());
        if log.len() < 2 { Ok(()) } else { Err("worn out") }
    })?;
    let outcome = || series.get_timeout(Duration::ZERO);
    cx.advance(SECOND)?;
    expect("the outcome after a good run", outcome(), Err(GetError::TimedOut.into()))?;
    pass_seconds(cx, 3)?;
    expect("the outcome", outcome(), Err(SeriesError::Failed("worn out")))?;
    expect("the starts", starts.entries(), [1, 2])?;
    expect("the queued count", pool.stats().queued, 0)
}

fn cancelling_during_a_run_ends_the_series(cx: &Context) -> Check {
    let (pool, gate) = (scheduled(cx, defaults(cx, 1))?, cx.gate());
    let theirs = gate.clone();
    let series = pool.schedule_at_fixed_rate(Duration::ZERO, SECOND, move || theirs.pass())?;
    gate.await_arrivals(1);
    expect("the answer to cancel", series.cancel_and_interrupt(), true)?;
    cx.at_rest("the number of runs interrupted", || gate.interrupted(), 1)?;
    gate.open();
    pass_seconds(cx, 2)?;
    expect("the outcome", series.get(), Err(GetError::Cancelled.into()))?;
    expect("the runs and the queued count", (gate.arrivals(), pool.stats().queued), (1, 0))
}

fn a_periodic_panic_is_counted(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1))?;
    let series = pool.schedule_with_fixed_delay(SECOND, SECOND, boom)?;
    pass_seconds(cx, 3)?;
    let stats = pool.stats();
    expect(
        "the panics, runs and threads",
        (stats.panics, stats.completed, stats.threads_started),
        (1, 1, 1),
    )?;
    expect_match!(
        "the outcome",
        series.get(),
        Err(SeriesError::Get(GetError::Panicked(panic))) if panic.message() == "boom"
    )
}
