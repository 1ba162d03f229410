//! FAIL: tasks and hooks that panic.

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("FAIL-01", the_handler_gets_the_panic_on_the_worker: PanicHandler),
    case!("FAIL-01", the_worker_dies: MortalWorkers),
    case!("FAIL-02", the_pool_keeps_its_strength),
    case!("FAIL-02", tasks_behind_a_panic_run_after_shutdown: Queue, Shutdown),
    case!("FAIL-02", a_worker_above_core_is_replaced: MortalWorkers, Growth, Counts(PoolSize)),
    case!("FAIL-03", a_stopped_pool_replaces_nobody: Shutdown, ShutdownNow, ThreadFactory),
    case!("FAIL-04", the_panic_goes_to_the_handle: Handles, PanicHandler),
    case!("FAIL-04", the_worker_survives_a_submitted_panic: Results, Queue),
    case!("FAIL-05", hooks_surround_the_task_on_its_worker: TaskHooks),
    case!("FAIL-05", hooks_can_tell_which_task_it_is: TaskHooks, Handles),
    case!("FAIL-06", the_after_hook_gets_an_executed_tasks_panic: TaskHooks),
    case!("FAIL-06", the_after_hook_gets_no_submitted_tasks_panic: TaskHooks, Handles),
    case!("FAIL-07", a_panicking_before_hook_skips_the_task: TaskHooks, Counts(Completed)),
    case!("FAIL-07", the_before_hooks_panic_is_reported: TaskHooks, PanicHandler),
    case!("FAIL-07", a_panicking_before_hook_ends_the_worker: TaskHooks, MortalWorkers),
    case!("FAIL-08", the_after_hooks_panic_is_reported_too: TaskHooks, PanicHandler),
    case!("FAIL-08", a_panicking_after_hook_ends_the_worker: TaskHooks, MortalWorkers),
    case!("FAIL-09", the_handler_does_not_hold_up_termination: MortalWorkers, PanicHandler, Shutdown),
    case!("FAIL-10", caller_runs_lets_the_panic_unwind: Policies, Saturation),
    case!("FAIL-10", caller_runs_stores_a_submitted_panic: Policies, Saturation, Handles),
];

/// A task that logs its thread, and then panics.
fn log_thread_and_panic(threads: &Log<thread::Thread>) -> impl FnOnce() + Send + use<> {
    let log = threads.record(thread::current);
    move || {
        log();
        boom();
    }
}

/// Runs one more task on a pool of one, and says whether it gets the one thread in `earlier`.
#[track_caller]
pub(super) fn worker_survived(
    cx: &Context,
    pool: &Pool,
    earlier: &Log<thread::Thread>,
) -> Check<bool> {
    let later = Log::new();
    cx.settle()?;
    pool.execute(later.record(thread::current))?;
    cx.at_rest("the number of later tasks that ran", || later.len(), 1)?;
    Ok(earlier.entries().first() == later.entries().first())
}

/// Also PERTASK-06 and FJ-10.
pub(super) fn the_handler_gets_the_panic_on_the_worker(cx: &Context) -> Check {
    let (worker, reported) = (Log::new(), Log::new());
    let log = reported.clone();
    let handler = move |panic: &Panic| log.push((panic.message() == "boom", thread::current()));
    let pool = cx.pool(Setup::fixed(1).on_uncaught_panic(handler))?;
    submitter_is_told(&pool, log_thread_and_panic(&worker), Told::Accepted)?;
    cx.at_rest("the number of panics reported", || reported.len(), 1)?;
    let expected = (true, worker.entries().remove(0));
    expect("whether it was the task's, and the thread", reported.entries(), [expected])
}

/// Whether a pool's only worker outlives a task that panics.
pub(super) fn survives_a_panic(cx: &Context) -> Check<bool> {
    let (pool, threads) = (cx.pool(Setup::fixed(1))?, Log::new());
    pool.execute(log_thread_and_panic(&threads))?;
    worker_survived(cx, &pool, &threads)
}

fn the_worker_dies(cx: &Context) -> Check {
    expect("whether the next task has the same thread", survives_a_panic(cx)?, false)
}

fn the_pool_keeps_its_strength(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    for _ in 0..3 {
        pool.execute(boom)?;
        cx.settle()?;
    }
    cx.occupy(&pool, 2).map(drop)
}

fn tasks_behind_a_panic_run_after_shutdown(cx: &Context) -> Check {
    let (pool, gate, ran) = (cx.pool(Setup::fixed(1))?, cx.gate(), Log::new());
    pool.execute(gate.then(boom))?;
    pool.execute(boom)?;
    pool.execute(ran.task("behind"))?;
    pool.shutdown();
    gate.open();
    cx.terminates(&pool)?;
    expect("the tasks that ran", ran.entries(), ["behind"])
}

fn a_worker_above_core_is_replaced(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(0, 1))?;
    pool.execute(boom)?;
    cx.has_workers(&pool, 1)
}

fn a_stopped_pool_replaces_nobody(cx: &Context) -> Check {
    let (factory, gate) = (Factory::default(), cx.gate());
    let pool = cx.pool(Setup::fixed(1).thread_factory(factory.hook()))?;
    pool.execute(gate.then(boom))?;
    gate.await_arrivals(1);
    pool.shutdown_now();
    gate.open();
    cx.terminates(&pool)?;
    expect("the number of threads asked for", factory.attempts(), 1)
}

/// Also PERTASK-06.
pub(super) fn the_panic_goes_to_the_handle(cx: &Context) -> Check {
    let reported = Log::new();
    let pool = cx.pool(Setup::fixed(1).on_uncaught_panic(report_to(&reported)))?;
    let outcome = pool.submit(boom)?.get();
    expect_match!("the outcome", outcome, Err(GetError::Panicked(p)) if p.message() == "boom")?;
    cx.at_rest("the number of panics reported", || reported.len(), 0)
}

fn the_worker_survives_a_submitted_panic(cx: &Context) -> Check {
    let (pool, threads) = (cx.pool(Setup::fixed(1))?, Log::new());
    let task = log_thread_and_panic(&threads);
    let value = pool.evaluate(|| {
        task();
        0
    })?;
    expect("the value", value(), None)?;
    expect("whether the next task has the same thread", worker_survived(cx, &pool, &threads)?, true)
}

fn hooks_surround_the_task_on_its_worker(cx: &Context) -> Check {
    let calls = Log::new();
    let (before, after) = (calls.clone(), calls.clone());
    let setup = Setup::fixed(1)
        .before_task(move |_| before.push(("before", thread::current())))
        .after_task(move |_, _| after.push(("after", thread::current())));
    cx.pool(setup)?.execute(calls.record(|| ("task", thread::current())))?;
    cx.at_rest("the number of calls", || calls.len(), 3)?;
    let worker = calls.entries().remove(1).1;
    let expected = ["before", "task", "after"].map(|call| (call, worker.clone()));
    expect("the calls and their threads", calls.entries(), expected)
}

fn hooks_can_tell_which_task_it_is(cx: &Context) -> Check {
    let calls = Log::new();
    let (before, after) = (calls.clone(), calls.clone());
    let setup = Setup::fixed(1)
        .before_task(move |label| before.push(format!("before {}", label.unwrap_or("?"))))
        .after_task(move |label, _| after.push(format!("after {}", label.unwrap_or("?"))));
    let (task, _handle) = Task::with_handle(calls.task("task".into()));
    cx.pool(setup)?.execute(task.with_label("mail"))?;
    cx.at_rest("the calls", || calls.entries(), ["before mail", "task", "after mail"])
}

/// A pool whose after hook logs the message of the panic that it is given.
fn watching_for_panics(cx: &Context) -> Check<(Pool, Log<String>)> {
    let seen = Log::new();
    let log = seen.clone();
    let hook = move |_: Option<&str>, panic: Option<&Panic>| {
        log.push(panic.map_or("none", Panic::message).to_owned());
    };
    Ok((cx.pool(Setup::fixed(1).after_task(hook))?, seen))
}

fn the_after_hook_gets_an_executed_tasks_panic(cx: &Context) -> Check {
    let (pool, seen) = watching_for_panics(cx)?;
    pool.execute(boom)?;
    cx.at_rest("the panics that the hook got", || seen.entries(), ["boom"])
}

fn the_after_hook_gets_no_submitted_tasks_panic(cx: &Context) -> Check {
    let (pool, seen) = watching_for_panics(cx)?;
    pool.submit(boom)?;
    cx.at_rest("the panics that the hook got", || seen.entries(), ["none"])
}

/// A hook's body that logs its thread, and panics the first time.
fn panics_once(threads: &Log<thread::Thread>) -> impl Fn() + Send + Sync + use<> {
    let threads = threads.clone();
    move || {
        threads.push(thread::current());
        if threads.len() == 1 {
            panic_with("hook");
        }
    }
}

fn a_panicking_before_hook_skips_the_task(cx: &Context) -> Check {
    let (hook, ran) = (panics_once(&Log::new()), Log::new());
    let after = ran.clone();
    let setup = Setup::fixed(1).before_task(move |_| hook());
    let pool = cx.pool(setup.after_task(move |_, _| after.push("after hook")))?;
    pool.execute(ran.task("first"))?;
    cx.at_rest("the completed count", || pool.count(Counter::Completed), 1)?;
    pool.execute(ran.task("second"))?;
    cx.at_rest("what ran", || ran.entries(), ["second", "after hook"])
}

fn the_before_hooks_panic_is_reported(cx: &Context) -> Check {
    let reported = Log::new();
    let setup = Setup::fixed(1).before_task(|_| panic_with("hook"));
    cx.pool(setup.on_uncaught_panic(report_to(&reported)))?.execute(nothing)?;
    cx.at_rest("the panics reported", || reported.entries(), ["hook"])
}

fn a_panicking_before_hook_ends_the_worker(cx: &Context) -> Check {
    let threads = Log::new();
    let hook = panics_once(&threads);
    let pool = cx.pool(Setup::fixed(1).before_task(move |_| hook()))?;
    pool.execute(nothing)?;
    expect(
        "whether the next task has the same thread",
        worker_survived(cx, &pool, &threads)?,
        false,
    )
}

fn the_after_hooks_panic_is_reported_too(cx: &Context) -> Check {
    let reported = Log::new();
    let setup = Setup::fixed(1).after_task(|_, _| panic_with("hook"));
    let pool = cx.pool(setup.on_uncaught_panic(report_to(&reported)))?;
    pool.execute(nothing)?;
    cx.at_rest("the panics reported", || reported.entries(), ["hook"])?;
    pool.execute(boom)?;
    cx.at_rest("the panics reported", || reported.sorted(), ["boom", "hook", "hook"])
}

fn a_panicking_after_hook_ends_the_worker(cx: &Context) -> Check {
    let threads = Log::new();
    let hook = panics_once(&threads);
    let pool = cx.pool(Setup::fixed(1).after_task(move |_, _| hook()))?;
    pool.execute(nothing)?;
    expect(
        "whether the next task has the same thread",
        worker_survived(cx, &pool, &threads)?,
        false,
    )
}

fn the_handler_does_not_hold_up_termination(cx: &Context) -> Check {
    let handler = cx.gate();
    let held = handler.clone();
    let pool = cx.pool(Setup::fixed(1).on_uncaught_panic(move |_| held.pass()))?;
    pool.execute(boom)?;
    handler.await_arrivals(1);
    pool.shutdown();
    cx.terminates(&pool)
}

fn caller_runs_lets_the_panic_unwind(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(Policy::CallerRuns))?;
    expect("the panic from execute", panic_of(|| pool.execute(boom)).as_deref(), Some("boom"))
}

fn caller_runs_stores_a_submitted_panic(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(Policy::CallerRuns))?;
    expect_match!("the outcome", pool.submit(boom)?.try_get(), Some(Err(GetError::Panicked(_))))
}
