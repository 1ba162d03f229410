//! INTERRUPT: who is interrupted, and who clears the flag.

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("INTERRUPT-01", an_interrupt_ends_a_wait_and_not_the_task: Interrupts),
    case!("INTERRUPT-02", shutdown_interrupts_no_task: Interrupts, Shutdown),
    case!("INTERRUPT-02", shutdown_spares_a_task_that_is_just_starting: Interrupts, Shutdown),
    case!("INTERRUPT-02", resizing_interrupts_no_task: Interrupts, Growth, Resizing),
    case!("INTERRUPT-03", idle_workers_exit_after_shutdown: Shutdown, Counts(PoolSize)),
    case!("INTERRUPT-03", workers_that_find_the_queue_emptied_exit: Shutdown, Queue),
    case!("INTERRUPT-04", stop_interrupts_every_task: Interrupts, ShutdownNow),
    case!("INTERRUPT-04", stop_interrupts_its_own_caller: Interrupts, ShutdownNow),
    case!("INTERRUPT-05", a_task_in_hand_runs_interrupted: Interrupts, ShutdownNow, TaskHooks),
    case!("INTERRUPT-05", a_starting_task_is_returned_or_interrupted: Interrupts, ShutdownNow),
    case!("INTERRUPT-06", a_flag_does_not_outlive_its_task: Interrupts),
    case!("INTERRUPT-06", a_flag_does_not_reach_a_queued_task: Interrupts, Queue, Shutdown),
    case!("INTERRUPT-06", an_interrupted_idle_worker_stays: Interrupts, Queue),
    case!("INTERRUPT-07", caller_runs_leaves_the_flag_set: Interrupts, Handles, Policies, Saturation),
    case!("INTERRUPT-07", running_a_task_directly_leaves_the_flag_set: Interrupts, Handles),
];

fn interrupt_self() {
    thread::current().interrupt();
}

fn an_interrupt_ends_a_wait_and_not_the_task(cx: &Context) -> Check {
    let (pool, worker, seen) = (cx.pool(Setup::fixed(1))?, Log::new(), Log::new());
    let introduce = worker.record(thread::current);
    pool.execute(seen.record(|| {
        introduce();
        (thread::sleep(LONG), thread::is_interrupted())
    }))?;
    cx.at_rest("the number of tasks started", || worker.len(), 1)?;
    worker.entries()[0].interrupt();
    cx.at_rest("the sleep's answer and the flag", || seen.entries(), [(Err(Interrupted), false)])
}

/// Has a task make `call` while another runs, and checks that neither is interrupted.
fn interrupts_nobody(cx: &Context, setup: Setup, call: fn(&Pool)) -> Check {
    let pool = cx.pool(setup)?;
    let gate = cx.occupy(&pool, 1)?;
    let held = gate.clone();
    pool.execute(pool.later(move |pool| {
        call(pool);
        held.pass();
    }))?;
    gate.await_arrivals(2);
    cx.at_rest("the number of tasks interrupted", || gate.interrupted(), 0)
}

fn shutdown_interrupts_no_task(cx: &Context) -> Check {
    interrupts_nobody(cx, Setup::fixed(2), Pool::shutdown)
}

fn resizing_interrupts_no_task(cx: &Context) -> Check {
    use Resize::{Core, CoreTimeout, KeepAlive, Max};
    interrupts_nobody(cx, Setup::growing(2, 3), |pool| {
        for change in [Core(1), Max(1), KeepAlive(SHORT), CoreTimeout(true)] {
            pool.resize(change).expect("each change is valid");
        }
    })
}

/// Calls `end` just as a new worker, and then an idle one, takes a task. Checks how many of the
/// two things happen: the task is interrupted, and `end` returns it.
fn ends_as_a_task_starts(cx: &Context, end: fn(&Pool) -> usize, expected: usize) -> Check {
    for has_idle_worker in [false, true].repeat(ROUNDS) {
        let (pool, gate) = (cx.pool(Setup::fixed(1))?, cx.gate());
        if has_idle_worker {
            pool.execute(nothing)?;
            cx.settle()?;
        }
        pool.execute(gate.task())?;
        let returned = end(&pool);
        cx.at_rest("the number of tasks started", || gate.arrivals(), 1 - returned)?;
        cx.at_rest(
            "the number interrupted or returned",
            || gate.interrupted() + returned,
            expected,
        )?;
    }
    Ok(())
}

fn shutdown_spares_a_task_that_is_just_starting(cx: &Context) -> Check {
    let shutdown = |pool: &Pool| {
        pool.shutdown();
        0
    };
    ends_as_a_task_starts(cx, shutdown, 0)
}

fn a_starting_task_is_returned_or_interrupted(cx: &Context) -> Check {
    ends_as_a_task_starts(cx, |pool| pool.shutdown_now().len(), 1)
}

fn idle_workers_exit_after_shutdown(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3))?;
    cx.occupy(&pool, 3)?.open();
    cx.settle()?;
    pool.shutdown();
    cx.has_workers(&pool, 0)?;
    cx.terminates(&pool)
}

fn workers_that_find_the_queue_emptied_exit(cx: &Context) -> Check {
    for _ in 0..ROUNDS {
        let pool = cx.pool(Setup::fixed(2))?;
        let gate = cx.occupy(&pool, 2)?;
        pool.execute(nothing)?;
        pool.shutdown();
        gate.open(); // Both may see the one task, and only one gets it.
        cx.terminates(&pool)?;
    }
    Ok(())
}

/// Also PERTASK-04 and FJ-14.
pub(super) fn stop_interrupts_every_task(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3))?;
    let gate = cx.occupy(&pool, 3)?;
    expect("the number of tasks returned", pool.shutdown_now().len(), 0)?;
    cx.at_rest("the number of tasks interrupted", || gate.interrupted(), 3)
}

fn stop_interrupts_its_own_caller(cx: &Context) -> Check {
    let (pool, flags) = (cx.pool(Setup::fixed(1))?, Log::new());
    pool.execute(flags.record(pool.later(|pool| {
        pool.shutdown_now();
        thread::is_interrupted()
    })))?;
    cx.at_rest("the caller's flag", || flags.entries(), [true])
}

fn a_task_in_hand_runs_interrupted(cx: &Context) -> Check {
    let (hook, flags) = (cx.gate(), Log::new());
    let held = hook.clone();
    let pool = cx.pool(Setup::fixed(1).before_task(move |_| held.pass()))?;
    pool.execute(flags.record(thread::is_interrupted))?;
    hook.await_arrivals(1);
    expect("the number of tasks returned", pool.shutdown_now().len(), 0)?;
    hook.open();
    cx.at_rest("the task's flag", || flags.entries(), [true])
}

fn a_flag_does_not_outlive_its_task(cx: &Context) -> Check {
    let (pool, flags) = (cx.pool(Setup::fixed(1))?, Log::new());
    pool.execute(interrupt_self)?;
    cx.settle()?;
    pool.execute(flags.record(thread::is_interrupted))?;
    cx.at_rest("the next task's flag", || flags.entries(), [false])
}

fn a_flag_does_not_reach_a_queued_task(cx: &Context) -> Check {
    let (pool, gate, flags) = (cx.pool(Setup::fixed(1))?, cx.gate(), Log::new());
    pool.execute(gate.then(interrupt_self))?;
    pool.execute(flags.record(thread::is_interrupted))?;
    pool.shutdown(); // Shutdown is before Stop too.
    gate.open();
    cx.at_rest("the next task's flag", || flags.entries(), [false])
}

fn an_interrupted_idle_worker_stays(cx: &Context) -> Check {
    let (pool, worker) = (cx.pool(Setup::fixed(1))?, Log::new());
    pool.execute(worker.record(thread::current))?;
    cx.at_rest("the number of tasks that ran", || worker.len(), 1)?;
    worker.entries()[0].interrupt();
    let survived = fail::worker_survived(cx, &pool, &worker)?;
    expect("whether the next task has the same thread", survived, true)
}

fn caller_runs_leaves_the_flag_set(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(Policy::CallerRuns))?;
    pool.submit(interrupt_self)?;
    expect("the submitter's flag", thread::is_interrupted(), true)
}

fn running_a_task_directly_leaves_the_flag_set(cx: &Context) -> Check {
    let gate = cx.gate();
    let (task, handle) = Task::with_handle(gate.task());
    let runner = Caller::start(|| {
        task.run();
        thread::is_interrupted()
    });
    gate.await_arrivals(1);
    handle.cancel_and_interrupt();
    gate.open();
    expect("the flag of the thread that ran it", runner.result()?, true)
}
