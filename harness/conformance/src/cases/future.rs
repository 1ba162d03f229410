//! FUTURE-01 to -11: the handle of one task.

use poollab_core::Handle;

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("FUTURE-01", a_handle_is_resolved_once: Handles),
    case!("FUTURE-01", a_queued_task_is_pending: Handles, Queue),
    case!("FUTURE-01", cancel_races_with_completion: Handles),
    case!("FUTURE-02", a_result_is_a_value_or_a_failure: Results),
    case!("FUTURE-02", completion_wakes_every_waiter: Handles),
    case!("FUTURE-02", cancelling_wakes_every_waiter: Handles),
    case!("FUTURE-03", try_get_never_waits: Handles),
    case!("FUTURE-04", a_timed_get_leaves_the_task_running: Handles, Clock),
    case!("FUTURE-05", an_interrupt_ends_get_on_a_pending_handle: Handles, Interrupts),
    case!("FUTURE-05", an_outcome_wins_over_an_interrupt: Handles, Interrupts),
    case!("FUTURE-06", the_resolving_thread_calls_the_listener_once: Handles),
    case!("FUTURE-06", dropping_the_handle_does_not_cancel: Handles),
    case!("FUTURE-07", a_task_cancelled_early_never_runs: Handles, Queue),
    case!("FUTURE-07", a_cancelled_task_keeps_its_place_until_purged: Elastic, Saturation),
    case!("FUTURE-08", cancel_lets_the_body_run_on: Handles),
    case!("FUTURE-09", cancel_can_interrupt_the_body: Handles, Interrupts),
    case!("FUTURE-10", cancelling_a_resolved_handle_does_nothing: Handles),
    case!("FUTURE-11", the_next_task_is_not_interrupted: Handles, Interrupts, Queue),
    case!("FUTURE-11", a_late_interrupt_misses_the_next_task: Handles, Interrupts, Queue),
];

/// A task that has started, and that returns 42 once the gate is open.
fn running(cx: &Context, pool: &Pool) -> Check<(Handle<u32>, Gate)> {
    let gate = cx.gate();
    let handle = pool.submit(gate.then(|| 42))?;
    gate.await_arrivals(1);
    Ok((handle, gate))
}

fn start_get(handle: &Handle<u32>) -> Caller<Result<u32, GetError>> {
    let handle = handle.clone();
    Caller::start(move || handle.get())
}

fn a_handle_is_resolved_once(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(3))?, cx.gate());
    let handles = [
        pool.submit(gate.then(nothing))?,
        pool.submit(gate.then(boom))?,
        pool.submit(gate.then(nothing))?,
    ];
    let states = || handles.each_ref().map(Handle::state);
    gate.await_arrivals(3);
    expect("the states while they run", states(), [HandleState::Pending; 3])?;
    handles[2].cancel();
    gate.open();
    let resolved = [HandleState::Succeeded, HandleState::Panicked, HandleState::Cancelled];
    cx.at_rest("the states afterwards", states, resolved)?;
    handles.iter().for_each(|handle| _ = (handle.cancel(), handle.get()));
    expect("the states after cancel and get", states(), resolved)
}

fn a_queued_task_is_pending(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    let queued = pool.submit(nothing)?;
    cx.at_rest("its state", || queued.state(), HandleState::Pending)
}

fn cancel_races_with_completion(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    for _ in 0..ROUNDS {
        let (handle, gate) = running(cx, &pool)?;
        gate.open();
        let winner = if handle.cancel() { Err(GetError::Cancelled) } else { Ok(42) };
        cx.settle()?;
        expect("the outcome, given what cancel said", handle.get(), winner)?;
    }
    Ok(())
}

fn a_result_is_a_value_or_a_failure(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    expect("a task's value", pool.evaluate(|| 42)?(), Some(42))?;
    expect("a panicking task's value", pool.evaluate(|| panic_with("boom"))?(), None)
}

fn completion_wakes_every_waiter(cx: &Context) -> Check {
    let (handle, gate) = running(cx, &cx.pool(Setup::fixed(1))?)?;
    let waiters = [(); 3].map(|()| start_get(&handle));
    waiters.iter().try_for_each(|waiter| cx.still_waits("get", waiter))?;
    gate.open();
    let mut outcomes = waiters.into_iter().map(Caller::result).collect::<Check<Vec<_>>>()?;
    outcomes.sort_by_key(Result::is_err);
    expect("what they got", outcomes, [Ok(42), Err(GetError::Taken), Err(GetError::Taken)])
}

/// Also FJ-09.
pub(super) fn cancelling_wakes_every_waiter(cx: &Context) -> Check {
    let (handle, _) = running(cx, &cx.pool(Setup::fixed(1))?)?;
    let waiters = [(); 2].map(|()| start_get(&handle));
    cx.settle()?;
    handle.cancel();
    let cancelled =
        |waiter: Caller<_>| expect("an outcome", waiter.result()?, Err(GetError::Cancelled));
    waiters.into_iter().try_for_each(cancelled)
}

fn try_get_never_waits(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(1))?, cx.gate());
    let handle = pool.submit(gate.task())?;
    expect("the answer while it is pending", handle.try_get(), None)?;
    gate.open();
    cx.at_rest("whether it is done", || handle.is_done(), true)?;
    expect("the answer afterwards", handle.try_get(), Some(Ok(())))
}

fn a_timed_get_leaves_the_task_running(cx: &Context) -> Check {
    let (handle, gate) = running(cx, &cx.pool(Setup::fixed(1))?)?;
    expect("a zero limit's answer", handle.get_timeout(Duration::ZERO), Err(GetError::TimedOut))?;
    let shared = handle.clone();
    let waiter = Caller::start(move || shared.get_timeout(SHORT));
    cx.advance(SHORT - MOMENT)?;
    cx.still_waits("get_timeout", &waiter)?;
    cx.advance(MOMENT)?;
    expect("the answer at the limit", waiter.result()?, Err(GetError::TimedOut))?;
    expect("the number of tasks interrupted", gate.interrupted(), 0)?;
    gate.open();
    expect("the outcome later", handle.get(), Ok(42))
}

fn an_interrupt_ends_get_on_a_pending_handle(cx: &Context) -> Check {
    let (handle, gate) = running(cx, &cx.pool(Setup::fixed(1))?)?;
    let shared = handle.clone();
    let waiter = Caller::start(move || (shared.get(), thread::is_interrupted()));
    cx.settle()?;
    waiter.interrupt();
    expect("the answer and the flag", waiter.result()?, (Err(GetError::Interrupted), false))?;
    gate.open();
    expect("the outcome later", handle.get(), Ok(42))
}

fn an_outcome_wins_over_an_interrupt(cx: &Context) -> Check {
    let handle = cx.pool(Setup::fixed(1))?.submit(|| 42)?;
    cx.at_rest("whether it is done", || handle.is_done(), true)?;
    thread::current().interrupt();
    expect("the answer and the flag", (handle.get(), thread::is_interrupted()), (Ok(42), true))
}

fn the_resolving_thread_calls_the_listener_once(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(2))?, cx.gate());
    let (bodies, listeners) = (Log::new(), Log::new());
    let completed = pool.submit(gate.then(bodies.record(thread::current)))?;
    let cancelled = pool.submit(gate.task())?;
    completed.when_done(listeners.record(thread::current));
    cancelled.when_done(listeners.record(thread::current));
    cancelled.cancel();
    gate.open();
    cx.at_rest("the number of runs of the body", || bodies.len(), 1)?;
    let expected = [thread::current(), bodies.entries().remove(0)];
    cx.at_rest("the listeners' threads", || listeners.entries(), expected)
}

fn dropping_the_handle_does_not_cancel(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1))?, Log::new());
    let (task, handle) = Task::with_handle(ran.task("body"));
    drop(handle);
    pool.execute(task)?;
    cx.at_rest("what ran", || ran.entries(), ["body"])
}

fn a_task_cancelled_early_never_runs(cx: &Context) -> Check {
    let (pool, events) = (cx.pool(Setup::fixed(1))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    let (body, capture) = (events.task("ran"), OnDrop::new(events.task("capture dropped")));
    let handle = pool.submit(move || {
        body();
        drop(capture);
    })?;
    expect("the answer to cancel", handle.cancel_and_interrupt(), true)?;
    cx.at_rest("the number of other tasks interrupted", || gate.interrupted(), 0)?;
    gate.open();
    cx.at_rest("what happened", || events.entries(), ["capture dropped"])
}

fn a_cancelled_task_keeps_its_place_until_purged(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1).queue(2))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    pool.execute(ran.task("a"))?;
    pool.submit(ran.task("cancelled"))?.cancel();
    submitter_is_told(&pool, nothing, Told::Saturated)?;
    expect("the number purged", pool.elastic().purge(), 1)?;
    submitter_is_told(&pool, ran.task("b"), Told::Accepted)?;
    gate.open();
    cx.at_rest("the tasks that ran", || ran.entries(), ["a", "b"])
}

fn cancel_lets_the_body_run_on(cx: &Context) -> Check {
    let (pool, gate, events) = (cx.pool(Setup::fixed(1))?, cx.gate(), Log::new());
    let value = OnDrop::new(events.task("value dropped"));
    let handle = pool.submit(gate.then(|| value))?;
    gate.await_arrivals(1);
    expect("the answer to cancel", handle.cancel(), true)?;
    expect("the error", handle.get().err(), Some(GetError::Cancelled))?;
    cx.at_rest("the number of tasks interrupted", || gate.interrupted(), 0)?;
    gate.open();
    cx.at_rest("what happened", || events.entries(), ["value dropped"])
}

fn cancel_can_interrupt_the_body(cx: &Context) -> Check {
    let (handle, gate) = running(cx, &cx.pool(Setup::fixed(1))?)?;
    expect("the answer to cancel", handle.cancel_and_interrupt(), true)?;
    expect("the outcome", handle.try_get(), Some(Err(GetError::Cancelled)))?;
    cx.at_rest("the number of tasks interrupted", || gate.interrupted(), 1)
}

/// Also FJ-09.
pub(super) fn cancelling_a_resolved_handle_does_nothing(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    let (cancelled, gate) = running(cx, &pool)?;
    cancelled.cancel();
    expect("the answer to a second cancel", cancelled.cancel_and_interrupt(), false)?;
    cx.at_rest("the number of tasks interrupted", || gate.interrupted(), 0)?;
    let succeeded = pool.submit(|| 42)?;
    cx.at_rest("whether it is done", || succeeded.is_done(), true)?;
    expect("the answer to a late cancel", succeeded.cancel(), false)?;
    expect("the outcome", succeeded.get(), Ok(42))
}

fn the_next_task_is_not_interrupted(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let (first, gate) = running(cx, &pool)?;
    let next = pool.submit(thread::is_interrupted)?;
    first.cancel_and_interrupt();
    gate.open(); // The first task ends with its flag still set.
    expect("the next task's flag", next.get(), Ok(false))
}

fn a_late_interrupt_misses_the_next_task(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    for _ in 0..ROUNDS {
        let ((first, gate), next) = (running(cx, &pool)?, cx.gate());
        pool.execute(next.task())?;
        gate.open();
        first.cancel_and_interrupt();
        next.await_arrivals(1);
        cx.at_rest("the number of later tasks interrupted", || next.interrupted(), 0)?;
        next.open();
    }
    Ok(())
}
