//! Waiting for forks and tasks: helping, panics, interrupts and cancellation.

use super::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("FJ-03", one_worker_completes_a_recursion: TypesOf("stealing")),
    case!("FJ-03", one_worker_can_join_its_oldest_fork_first: TypesOf("stealing")),
    case!("FJ-03", a_joiner_steals_from_its_thief: TypesOf("stealing")),
    case!("FJ-03", the_only_worker_runs_the_tasks_that_it_waits_for: TypesOf("stealing")),
    case!("FJ-06", join_resumes_a_panic_once_both_sides_have_ended: TypesOf("stealing")),
    case!("FJ-06", a_stolen_forks_payload_reaches_the_joiner: TypesOf("stealing")),
    case!("FJ-06", a_handle_takes_its_panic_or_else_the_scope_does: TypesOf("stealing")),
    case!("FJ-07", an_interrupt_does_not_end_a_join: TypesOf("stealing")),
    case!("FJ-08", cancelling_a_fork_does_not_interrupt_it: TypesOf("stealing")),
    case!("FJ-08", an_interrupt_keeps_to_its_task_when_one_helps_another: TypesOf("stealing")),
    case!("FJ-10", a_forks_panic_goes_only_to_its_joiner: TypesOf("stealing")),
    case!("FJ-16", an_outsider_runs_what_nobody_steals: TypesOf("stealing")),
    case!("FJ-16", a_worker_steals_from_an_outsider: TypesOf("stealing")),
];

fn one_worker_completes_a_recursion(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 1))?;
    expect("the count", pool.submit(|| leaves(DEPTH))?.get()?, 1 << DEPTH)?;
    expect("the threads started", pool.stats().threads_started, 1)
}

fn one_worker_can_join_its_oldest_fork_first(cx: &Context) -> Check {
    let squares =
        || scope(|scope| [1, 2, 3].map(|n| scope.fork(move || n * n)).map(|fork| fork.join()));
    expect("the values", built(cx, workers(cx, 1))?.submit(squares)?.get()?, [1, 4, 9])
}

fn a_joiner_steals_from_its_thief(cx: &Context) -> Check {
    let (pool, gate) = (built(cx, workers(cx, 2))?, cx.gate());
    let thief = gate.then(|| join_stolen(|| 2, || 3));
    let values = pool.submit(|| join_stolen(|| 1, thief))?;
    // The joiner is asleep by the time that its thief forks.
    cx.settle()?;
    gate.open();
    expect("the values", values.get()?, (1, (2, 3)))
}

fn the_only_worker_runs_the_tasks_that_it_waits_for(cx: &Context) -> Check {
    let tasks = if MODEL_CHECKED { 3 } else { 100 };
    let pool = built(cx, workers(cx, 1).max_spares(0))?;
    let total = pool.submit(with(&pool, move |pool| {
        let submit = |number| pool.submit(move || number).expect("a worker is never refused");
        let mut handles: Vec<_> = (1..=tasks).map(submit).collect();
        // From the middle, so that neither end of the deque is enough.
        handles.rotate_left(tasks / 2);
        handles.iter().map(|handle| handle.get()).sum::<Result<usize, _>>()
    }))?;
    expect("the total", total.get()??, tasks * (tasks + 1) / 2)?;
    cx.at_rest("the tasks completed", || pool.stats().completed, tasks as u64 + 1)
}

fn join_resumes_a_panic_once_both_sides_have_ended(cx: &Context) -> Check {
    let (pool, gate) = (built(cx, workers(cx, 2))?, cx.gate());
    let second = gate.then(|| panic_with("second"));
    let both = pool.submit(|| panic_of(|| join_stolen(|| panic_with("first"), second)))?;
    cx.at_rest("whether `join` has ended", || both.is_done(), false)?;
    gate.open();
    expect("the panic", both.get()?.as_deref(), Some("first"))?;

    let (alone, ran) = (built(cx, workers(cx, 1))?, Log::new());
    let second = ran.task("second");
    let first = alone.submit(|| panic_of(|| join(boom, second)))?;
    expect("the panic", first.get()?.as_deref(), Some("boom"))?;
    expect("what ran", ran.entries(), ["second"])
}

fn a_stolen_forks_payload_reaches_the_joiner(cx: &Context) -> Check {
    let throw = || panic::resume_unwind(Box::new(7_u8));
    let caught = built(cx, workers(cx, 2))?.submit(move || {
        let panic = Panic::catch(|| join_stolen(nothing, throw)).err()?;
        panic.into_payload().downcast::<u8>().ok()
    })?;
    expect("the payload", caught.get()?, Some(Box::new(7)))
}

fn a_handle_takes_its_panic_or_else_the_scope_does(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 1))?;
    let message = |panic: Panic| panic.message().to_owned();
    let tried = pool.scope(|scope| scope.fork(boom).try_join().map_err(message));
    expect("the error of `try_join`", tried, Err("boom".into()))?;
    let joined = pool.scope(|scope| panic_of(|| scope.fork(boom).join()));
    expect("the panic of `join`", joined.as_deref(), Some("boom"))?;
    let forgotten = panic_of(|| pool.scope(|scope| std::mem::forget(scope.fork(boom))));
    expect("the panic of the scope", forgotten.as_deref(), Some("boom"))
}

fn an_interrupt_does_not_end_a_join(cx: &Context) -> Check {
    let (pool, gate) = (built(cx, workers(cx, 1))?, cx.gate());
    let stolen = gate.then(|| 7);
    let joiner = Caller::start(with(&pool, |pool| {
        (pool.install(|| join_stolen(nothing, stolen).1), thread::is_interrupted())
    }));
    cx.still_waits("`join`", &joiner)?;
    joiner.interrupt();
    cx.still_waits("`join`", &joiner)?;
    gate.open();
    expect("the value and the flag", joiner.result()?, (7, true))
}

fn cancelling_a_fork_does_not_interrupt_it(cx: &Context) -> Check {
    let (pool, gate, flags) = (built(cx, workers(cx, 1))?, cx.gate(), Log::new());
    let stopped = pool.scope(|scope| {
        let running = scope.fork(gate.then(flags.record(thread::is_interrupted)));
        gate.await_arrivals(1);
        let queued = scope.fork(flags.task(true));
        let stopped = (running.cancel(), queued.cancel());
        gate.open();
        stopped
    });
    expect("whether each was kept from starting", stopped, (false, true))?;
    expect("the flags of the forks that ran", flags.entries(), [false])
}

fn an_interrupt_keeps_to_its_task_when_one_helps_another(cx: &Context) -> Check {
    for cancel_inner in [true, false] {
        let (pool, gate, flags) = (built(cx, workers(cx, 1))?, cx.gate(), Log::new());
        let (task, inner) = Task::with_handle(gate.then(flags.record(thread::is_interrupted)));
        let (awaited, afterwards) = (inner.clone(), flags.record(thread::is_interrupted));
        let outer = pool.submit(with(&pool, move |pool| {
            _ = pool.execute(task);
            _ = awaited.get();
            afterwards();
        }))?;
        cx.settle()?;
        if cancel_inner { inner } else { outer }.cancel_and_interrupt();
        gate.open();
        cx.at_rest("the inner and outer flags", || flags.entries(), [cancel_inner, !cancel_inner])?;
    }
    Ok(())
}

fn a_forks_panic_goes_only_to_its_joiner(cx: &Context) -> Check {
    let reported = Log::new();
    let pool = built(cx, workers(cx, 1).on_uncaught_panic(report_to(&reported)))?;
    for _ in 0..2 {
        let panic = panic_of(|| pool.install(|| join_stolen(nothing, boom)));
        expect("the panic", panic.as_deref(), Some("boom"))?;
    }
    cx.at_rest("the number of panics reported", || reported.len(), 0)?;
    expect("the threads started", pool.stats().threads_started, 1)
}

fn an_outsider_runs_what_nobody_steals(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 1))?;
    cx.occupy(&pool, 1)?;
    expect("the count", pool.install(|| leaves(DEPTH)), 1 << DEPTH)
}

fn a_worker_steals_from_an_outsider(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 1))?;
    expect("the values", pool.install(|| join_stolen(|| 1, || 2)), (1, 2))?;
    expect("the steal count", pool.steals(), 1)
}
