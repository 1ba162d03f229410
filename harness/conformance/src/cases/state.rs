//! STATE: the life of a pool.

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("STATE-01", a_new_pool_has_no_workers: Counts(PoolSize)),
    case!("STATE-01", a_new_pool_is_running: RunStates),
    case!("STATE-01", a_new_pool_has_counted_nothing: Service),
    case!("STATE-02", shutdown_leads_through_tidying: Shutdown, RunStates, TerminatedHook),
    case!("STATE-02", shutdown_may_lead_to_stop: Shutdown, ShutdownNow, RunStates),
    case!("STATE-03", shutdown_does_not_undo_a_stop: Shutdown, ShutdownNow, RunStates),
    case!("STATE-04", shutdown_lets_the_running_task_end: Shutdown),
    case!("STATE-04", shutdown_lets_queued_tasks_run: Shutdown, Queue),
    case!("STATE-04", shutdown_refuses_the_pools_own_tasks: Shutdown, Growth),
    case!("STATE-05", stop_does_not_wait: ShutdownNow),
    case!("STATE-05", stop_returns_the_queue_in_order: Shutdown, ShutdownNow, Queue),
    case!("STATE-05", a_returned_task_keeps_its_handle: Shutdown, ShutdownNow, Queue, Handles),
    case!("STATE-06", shutdowns_can_be_repeated: Shutdown, ShutdownNow),
    case!("STATE-06", a_second_stop_returns_nothing: ShutdownNow, Queue),
    case!("STATE-07", predicates_follow_the_state: Shutdown, RunStates),
    case!("STATE-07", tidying_is_still_terminating: Shutdown, RunStates, TerminatedHook),
    case!("STATE-08", a_running_task_holds_off_termination: Shutdown, ShutdownNow),
    case!("STATE-09", the_hook_runs_once_in_tidying: Shutdown, ShutdownNow, TerminatedHook),
    case!("STATE-10", the_last_worker_runs_the_hook: Shutdown, TerminatedHook),
    case!("STATE-10", an_empty_pool_terminates_inside_shutdown: Shutdown, RunStates),
    case!("STATE-11", the_hooks_panic_reaches_the_caller: Shutdown, TerminatedHook),
    case!("STATE-11", the_hooks_panic_on_a_worker_is_reported: Shutdown, TerminatedHook, PanicHandler),
    case!("STATE-12", awaiting_times_out_and_changes_nothing: Shutdown),
    case!("STATE-12", awaiting_ends_after_the_hook: Shutdown, TerminatedHook),
    case!("STATE-13", an_interrupt_ends_the_wait: Shutdown, Interrupts),
    case!("STATE-13", termination_wins_over_an_interrupt: Shutdown, Interrupts),
    case!("STATE-14", close_waits_for_termination: Service, Clock),
    case!("STATE-15", an_interrupted_close_stops_the_pool: Service, Interrupts),
];

fn a_new_pool_has_no_workers(cx: &Context) -> Check {
    cx.has_workers(&cx.pool(Setup::fixed(2))?, 0)
}

fn a_new_pool_is_running(cx: &Context) -> Check {
    expect("the state", cx.pool(Setup::fixed(2))?.state(), RunState::Running)
}

fn a_new_pool_has_counted_nothing(cx: &Context) -> Check {
    let stats = cx.pool(Setup::fixed(2))?.stats();
    expect("the largest size", stats.largest, 0)?;
    expect("the task count", stats.task_count(), 0)?;
    let mishaps = [stats.panics, stats.rejected.total(), stats.discarded, stats.abandoned];
    expect("panics, rejections, discards and abandoned tasks", mishaps, [0; 4])
}

/// A pool whose terminated hook waits at the gate.
fn held_in_tidying(cx: &Context) -> Check<(Pool, Gate)> {
    let hook = cx.gate();
    let held = hook.clone();
    Ok((cx.pool(Setup::fixed(1).on_terminated(move |_| held.pass()))?, hook))
}

fn shutdown_leads_through_tidying(cx: &Context) -> Check {
    let (pool, hook) = held_in_tidying(cx)?;
    let task = cx.occupy(&pool, 1)?;
    expect("the state at first", pool.state(), RunState::Running)?;
    pool.shutdown();
    cx.at_rest("the state during the task", || pool.state(), RunState::Shutdown)?;
    task.open();
    cx.at_rest("the state during the hook", || pool.state(), RunState::Tidying)?;
    hook.open();
    cx.at_rest("the state at last", || pool.state(), RunState::Terminated)
}

fn shutdown_may_lead_to_stop(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let task = cx.occupy(&pool, 1)?;
    pool.shutdown();
    expect("the state after shutdown", pool.state(), RunState::Shutdown)?;
    pool.shutdown_now();
    cx.at_rest("the state after shutdown_now", || pool.state(), RunState::Stop)?;
    task.open();
    cx.at_rest("the state at last", || pool.state(), RunState::Terminated)
}

fn shutdown_does_not_undo_a_stop(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let task = cx.occupy(&pool, 1)?;
    pool.shutdown_now();
    pool.shutdown();
    expect("the state", pool.state(), RunState::Stop)?;
    task.open();
    cx.terminates(&pool)?;
    pool.shutdown();
    pool.shutdown_now();
    expect("the state after shutting down again", pool.state(), RunState::Terminated)
}

fn shutdown_lets_the_running_task_end(cx: &Context) -> Check {
    let (pool, gate, ran) = (cx.pool(Setup::fixed(2))?, cx.gate(), Log::new());
    pool.execute(gate.then(ran.task("accepted")))?;
    gate.await_arrivals(1);
    pool.shutdown();
    submitter_is_told(&pool, ran.task("late"), Told::ShutDown)?;
    gate.open();
    cx.terminates(&pool)?;
    expect("the tasks that ran", ran.entries(), ["accepted"])
}

// ANCHOR: case
fn shutdown_lets_queued_tasks_run(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    pool.execute(ran.task("a"))?;
    pool.execute(ran.task("b"))?;
    pool.shutdown();
    gate.open();
    cx.terminates(&pool)?;
    expect("the tasks that ran", ran.sorted(), ["a", "b"])
}
// ANCHOR_END: case

/// Also PERTASK-02. A work-stealing pool does the opposite: FJ-13.
pub(super) fn shutdown_refuses_the_pools_own_tasks(cx: &Context) -> Check {
    let (pool, gate, answers) = (cx.pool(Setup::fixed(2))?, cx.gate(), Log::new());
    let submit_again = pool.later(|pool| told(pool.execute(nothing)));
    pool.execute(gate.then(answers.record(submit_again)))?;
    gate.await_arrivals(1);
    pool.shutdown();
    gate.open();
    cx.at_rest("the answers that the task got", || answers.entries(), [Told::ShutDown])
}

fn stop_does_not_wait(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    cx.occupy(&pool, 1)?;
    expect("the number of tasks returned", pool.shutdown_now().len(), 0)?;
    submitter_is_told(&pool, nothing, Told::ShutDown)
}

/// Also ADMIT-09, FJ-14 and SAFE-13.
pub(super) fn stop_returns_the_queue_in_order(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    for name in ["a", "b", "c"] {
        pool.execute(Task::from(ran.task(name)).with_label(name))?;
    }
    let returned = pool.shutdown_now();
    let names: Vec<_> = returned.iter().filter_map(Task::label).collect();
    expect("the tasks returned", names, ["a", "b", "c"])?;
    gate.open();
    cx.terminates(&pool)?;
    expect("the number of them that ran", ran.len(), 0)
}

fn a_returned_task_keeps_its_handle(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    let answer = pool.submit(|| 42)?;
    pool.shutdown();
    let returned = pool.shutdown_now();
    expect("the handle while its task is held", answer.state(), HandleState::Pending)?;
    returned.into_iter().for_each(Task::run);
    expect("its outcome once the task has run", answer.try_get(), Some(Ok(42)))
}

fn shutdowns_can_be_repeated(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let gate = cx.occupy(&pool, 1)?;
    pool.shutdown();
    pool.shutdown();
    pool.shutdown_now();
    pool.shutdown_now();
    gate.open();
    cx.terminates(&pool)
}

fn a_second_stop_returns_nothing(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    pool.execute(nothing)?;
    pool.shutdown_now();
    expect("the number of tasks returned the second time", pool.shutdown_now().len(), 0)
}

/// The names of the predicates that hold.
fn predicates(pool: &Pool) -> Vec<&'static str> {
    let state = pool.state();
    let all = [
        state.is_shutdown().then_some("shutdown"),
        state.is_terminating().then_some("terminating"),
        state.is_terminated().then_some("terminated"),
    ];
    all.into_iter().flatten().collect()
}

fn predicates_follow_the_state(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let gate = cx.occupy(&pool, 1)?;
    expect("what holds at first", predicates(&pool), [""; 0])?;
    pool.shutdown();
    expect("what holds after shutdown", predicates(&pool), ["shutdown", "terminating"])?;
    gate.open();
    cx.at_rest("what holds at last", || predicates(&pool), ["shutdown", "terminated"])
}

fn tidying_is_still_terminating(cx: &Context) -> Check {
    let (pool, hook) = held_in_tidying(cx)?;
    Caller::start(pool.later(Pool::shutdown));
    hook.await_arrivals(1);
    expect("what holds during the hook", predicates(&pool), ["shutdown", "terminating"])
}

fn a_running_task_holds_off_termination(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let gate = cx.occupy(&pool, 1)?;
    pool.shutdown();
    cx.at_rest("termination after shutdown", || pool.is_terminated(), false)?;
    pool.shutdown_now();
    cx.at_rest("termination after shutdown_now", || pool.is_terminated(), false)?;
    gate.open();
    cx.terminates(&pool)
}

fn the_hook_runs_once_in_tidying(cx: &Context) -> Check {
    let calls = Log::new();
    let log = calls.clone();
    let setup =
        Setup::fixed(2).on_terminated(move |stats| log.push((stats.state, stats.pool_size)));
    let pool = cx.pool(setup)?;
    // Both workers and both shutdowns race to be the one that terminates the pool.
    cx.occupy(&pool, 2)?.open();
    pool.shutdown();
    pool.shutdown_now();
    cx.terminates(&pool)?;
    pool.shutdown();
    expect("the state and pool size at each call", calls.entries(), [(RunState::Tidying, 0)])
}

fn the_last_worker_runs_the_hook(cx: &Context) -> Check {
    let (gate, worker, hook) = (cx.gate(), Log::new(), Log::new());
    let log = hook.clone();
    let pool = cx.pool(Setup::fixed(1).on_terminated(move |_| log.push(thread::current())))?;
    pool.execute(gate.then(worker.record(thread::current)))?;
    gate.await_arrivals(1);
    pool.shutdown();
    gate.open();
    cx.terminates(&pool)?;
    expect("the hook's thread", hook.entries(), worker.entries())
}

fn an_empty_pool_terminates_inside_shutdown(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    pool.shutdown();
    expect("the state when shutdown returns", pool.state(), RunState::Terminated)
}

fn the_hooks_panic_reaches_the_caller(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).on_terminated(|_| boom()))?;
    expect("the panic from shutdown", panic_of(|| pool.shutdown()).as_deref(), Some("boom"))?;
    cx.terminates(&pool)
}

fn the_hooks_panic_on_a_worker_is_reported(cx: &Context) -> Check {
    let reported = Log::new();
    let setup = Setup::fixed(1).on_terminated(|_| boom());
    let pool = cx.pool(setup.on_uncaught_panic(report_to(&reported)))?;
    let gate = cx.occupy(&pool, 1)?;
    pool.shutdown();
    gate.open();
    cx.terminates(&pool)?;
    expect("the panics reported", reported.entries(), ["boom"])
}

fn awaiting_times_out_and_changes_nothing(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let waiter = Caller::start(pool.later(|pool| pool.await_termination(SHORT)));
    cx.advance(SHORT)?;
    expect("the answer at the limit", waiter.result()?, Ok(false))?;
    submitter_is_told(&pool, nothing, Told::Accepted)
}

fn awaiting_ends_after_the_hook(cx: &Context) -> Check {
    let (pool, hook) = held_in_tidying(cx)?;
    let waiters = [(); 2].map(|()| Caller::start(pool.later(|pool| pool.await_termination(LONG))));
    cx.settle()?;
    Caller::start(pool.later(Pool::shutdown));
    hook.await_arrivals(1);
    waiters.iter().try_for_each(|waiter| cx.still_waits("await_termination", waiter))?;
    hook.open();
    waiters.into_iter().try_for_each(|waiter| expect("the answer", waiter.result()?, Ok(true)))
}

fn an_interrupt_ends_the_wait(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let waiter = Caller::start(pool.later(|pool| pool.await_termination(LONG)));
    cx.settle()?;
    waiter.interrupt();
    expect("the answer", waiter.result()?, Err(Interrupted))
}

fn termination_wins_over_an_interrupt(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    pool.shutdown();
    cx.terminates(&pool)?;
    thread::current().interrupt();
    expect("the answer", pool.await_termination(LONG), Ok(true))?;
    expect("the flag", thread::is_interrupted(), true)
}

fn close_waits_for_termination(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let gate = cx.occupy(&pool, 1)?;
    let closer = Caller::start(pool.later(|pool| pool.service().close()));
    cx.advance(LONG)?;
    cx.still_waits("close", &closer)?;
    expect("the state meanwhile", pool.state(), RunState::Shutdown)?;
    gate.open();
    closer.result()?;
    expect("the state after close", pool.state(), RunState::Terminated)?;
    pool.service().close();
    expect("the state after another close", pool.state(), RunState::Terminated)
}

fn an_interrupted_close_stops_the_pool(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let gate = cx.occupy(&pool, 1)?;
    let closer = Caller::start(pool.later(|pool| {
        pool.service().close();
        thread::is_interrupted()
    }));
    cx.settle()?;
    closer.interrupt();
    cx.still_waits("close", &closer)?;
    expect("the state", pool.state(), RunState::Stop)?;
    expect("the number of tasks interrupted", gate.interrupted(), 1)?;
    gate.open();
    expect("the closer's flag", closer.result()?, true)
}
