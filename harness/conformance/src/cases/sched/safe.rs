//! Where the scheduled pool does better than Java's.

use super::*;

pub(crate) const CASES: &[Case] = &[
    case!("SAFE-01", a_discarded_timer_is_abandoned: TypesOf("ctl")),
    case!("SAFE-03", a_timer_with_no_worker_is_rejected: TypesOf("ctl")),
    case!("SAFE-07", the_number_of_timers_is_bounded: TypesOf("ctl")),
    case!("SAFE-08", cancelling_a_timer_makes_room: TypesOf("ctl")),
    case!("SAFE-09", a_cancelled_timers_destructor_may_call_the_pool: TypesOf("ctl")),
    case!("SAFE-12", a_cancelled_timer_is_gone_at_once: TypesOf("ctl")),
    case!("SAFE-12", a_series_cancelled_between_runs_is_gone: TypesOf("ctl")),
    case!("SAFE-12", cancelling_the_last_timer_ends_a_shutdown: TypesOf("ctl")),
    case!("SAFE-15", only_a_distant_timer_wakes_its_pool: TypesOf("ctl")),
    case!("SAFE-15", a_worker_kept_for_a_cancelled_timer_retires: TypesOf("ctl")),
];

fn a_discarded_timer_is_abandoned(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1).queue_capacity(1).policy(Policy::DiscardOldest))?;
    let timers = [pool.schedule(SECOND, nothing)?, pool.schedule(SECOND, nothing)?];
    let states = timers.map(|timer| timer.state());
    expect("the two timers", states, [HandleState::Abandoned, HandleState::Pending])
}

fn a_timer_with_no_worker_is_rejected(cx: &Context) -> Check {
    let none = |_| Err(std::io::Error::other("no threads today"));
    let pool = scheduled(cx, defaults(cx, 1).thread_factory(none))?;
    let answer = pool.schedule(SECOND, nothing).map(|_| Admission::Accepted);
    expect(
        "the answer and the queued count",
        (told(answer), pool.stats().queued),
        (Told::NoThread, 0),
    )
}

fn the_number_of_timers_is_bounded(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1))?;
    expect_match!("the default capacity", pool.stats().limits.queue, Capacity::Bounded(_))
}

fn cancelling_a_timer_makes_room(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 1).queue_capacity(1).policy(Policy::BLOCK))?;
    let (first, theirs) = (pool.schedule(LONG, nothing)?, Arc::clone(&pool));
    let submitter = Caller::start(move || theirs.schedule(LONG, nothing));
    cx.still_waits("schedule", &submitter)?;
    first.cancel();
    submitter.result()??.cancel();
    expect("the queued count after cancelling both", pool.stats().queued, 0)
}

fn a_cancelled_timers_destructor_may_call_the_pool(cx: &Context) -> Check {
    let (pool, seen) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    // From another thread, because the pool's locks are reentrant.
    let capture = || {
        let theirs = Arc::clone(&pool);
        let ask = || Caller::start(move || theirs.stats().queued).result().ok();
        OnDrop::new(seen.record(ask)).task()
    };
    pool.schedule(LONG, capture())?.cancel();
    pool.schedule(LONG, capture())?;
    pool.shutdown();
    expect("the queued counts that the destructors saw", seen.entries(), [Some(0), Some(0)])
}

fn a_cancelled_timer_is_gone_at_once(cx: &Context) -> Check {
    let (pool, freed) = (scheduled(cx, defaults(cx, 1))?, Log::new());
    let timer = |name| pool.schedule(LONG, OnDrop::new(freed.task(name)).task());
    let (_first, second, _third) = (timer("first")?, timer("second")?, timer("third")?);
    expect("the answer to cancel", second.cancel(), true)?;
    expect("the captures freed", freed.entries(), ["second"])?;
    let _heir = timer("heir")?; // It takes the slot of the second.
    expect("the answer to a second cancel", (second.cancel(), second.delay()), (false, None))?;
    expect("the queued count", pool.stats().queued, 3)
}

fn a_series_cancelled_between_runs_is_gone(cx: &Context) -> Check {
    // A wrapper is made for each run: for the second, just before the series is queued again.
    let (between_runs, wrapped) = (cx.gate(), Log::new());
    let gate = between_runs.clone();
    let pause = move || {
        wrapped.push(());
        if wrapped.len() == 2 {
            gate.pass();
        }
        Task::run
    };
    let pool = scheduled(cx, defaults(cx, 1).wrap_tasks(pause))?;
    let series = pool.schedule_at_fixed_rate(Duration::ZERO, LONG, nothing)?;
    between_runs.await_arrivals(1);
    series.cancel();
    between_runs.open();
    cx.at_rest("the queued count", || pool.stats().queued, 0)
}

fn cancelling_the_last_timer_ends_a_shutdown(cx: &Context) -> Check {
    for removes in [true, false] {
        let pool = cx.keep(defaults(cx, 2).remove_on_cancel(removes).build()?);
        let (before, after) = (pool.schedule(LONG, nothing)?, pool.schedule(LONG, nothing)?);
        before.cancel();
        pool.shutdown();
        cx.at_rest("the state with a timer left", || pool.state(), RunState::Shutdown)?;
        after.cancel();
        cx.at_rest("the state", || pool.state(), RunState::Terminated)?;
    }
    Ok(())
}

fn only_a_distant_timer_wakes_its_pool(cx: &Context) -> Check {
    for core in [0, 1] {
        let pool = scheduled(cx, defaults(cx, core).keep_alive(SECOND))?;
        let (due, timer) = (Instant::now() + LONG, pool.schedule(LONG, nothing)?);
        cx.at_rest("the next wake-up", || cx.clock().next_alarm(), Some(due))?;
        cx.advance(LONG)?;
        expect("the timer", timer.state(), HandleState::Succeeded)?;
        cx.advance(SECOND)?;
        let idle = (pool.stats().pool_size, cx.clock().next_alarm());
        expect("the size and the next wake-up afterwards", idle, (core, None))?;
    }
    Ok(())
}

fn a_worker_kept_for_a_cancelled_timer_retires(cx: &Context) -> Check {
    let pool = scheduled(cx, defaults(cx, 2).keep_alive(SECOND).core_timeout(true))?;
    let timers = [pool.schedule(LONG, nothing)?, pool.schedule(LONG, nothing)?];
    pass_seconds(cx, 2)?;
    expect("the size while the timers wait", pool.stats().pool_size, 1)?;
    expect("the answers to cancel", timers.map(|timer| timer.cancel()), [true; 2])?;
    cx.at_rest("the size", || pool.stats().pool_size, 0)
}
