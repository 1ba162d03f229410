//! SAFE-05: dropping, detaching, and ending a pool from inside.

use std::cell::OnceCell;
use std::sync::Arc;

use poollab_core::sync::thread_local;

use crate::cases::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("SAFE-05", drop_waits_for_running_tasks),
    case!("SAFE-05", drop_runs_queued_tasks: Queue),
    case!("SAFE-05", after_drop_the_threads_have_exited),
    case!("SAFE-05", after_drop_the_hooks_captures_are_freed: TaskHooks),
    case!("SAFE-05", a_task_can_drop_its_own_pool),
    case!("SAFE-05", a_task_can_close_its_own_pool: Service),
    case!("SAFE-05", a_detached_pool_is_not_waited_for: Service),
    case!("SAFE-05", a_graceful_shutdown_that_runs_out_reports_and_detaches: Service, Interrupts),
];

fn drop_waits_for_running_tasks(cx: &Context) -> Check {
    let pool = cx.build(Setup::fixed(1))?;
    let gate = cx.occupy(&pool, 1)?;
    let dropper = Caller::start(|| drop(pool));
    cx.still_waits("drop", &dropper)?;
    gate.open();
    dropper.result()
}

fn drop_runs_queued_tasks(cx: &Context) -> Check {
    let (pool, ran) = (cx.build(Setup::fixed(1))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    pool.execute(ran.task("queued"))?;
    let dropper = Caller::start(|| drop(pool));
    cx.settle()?;
    gate.open();
    dropper.result()?;
    expect("the tasks that ran", ran.entries(), ["queued"])
}

fn after_drop_the_threads_have_exited(cx: &Context) -> Check {
    thread_local! {
        #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
        static AT_EXIT: OnceCell<OnDrop> = OnceCell::new();
    }
    let (pool, gate, exited) = (cx.build(Setup::fixed(2))?, cx.gate(), Log::new());
    for _ in 0..2 {
        let at_exit = OnDrop::new(exited.task(()));
        pool.execute(gate.then(|| AT_EXIT.with(|slot| _ = slot.set(at_exit))))?;
    }
    gate.await_arrivals(2);
    gate.open();
    drop(pool);
    expect("the number of threads that have exited", exited.len(), 2)
}

fn after_drop_the_hooks_captures_are_freed(cx: &Context) -> Check {
    let capture = Arc::new(());
    let held = capture.clone();
    let pool = cx.build(Setup::fixed(1).before_task(move |_| _ = held.clone()))?;
    pool.execute(nothing)?;
    drop(pool);
    expect("the number of references left", Arc::strong_count(&capture), 1)
}

fn a_task_can_drop_its_own_pool(cx: &Context) -> Check {
    let (pool, gate, events) = (cx.build(Setup::fixed(1))?, cx.gate(), Log::new());
    let last_owner = pool.clone();
    pool.execute(gate.then(events.record(|| {
        drop(last_owner);
        "dropped"
    })))?;
    drop(pool);
    gate.open();
    cx.at_rest("what the task did", || events.entries(), ["dropped"])
}

fn a_task_can_close_its_own_pool(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let state = pool.submit(pool.later(|pool| {
        pool.service().close();
        pool.state()
    }))?;
    expect("the state that the task saw after close", state.get(), Ok(RunState::Shutdown))?;
    cx.terminates(&pool)
}

fn a_detached_pool_is_not_waited_for(cx: &Context) -> Check {
    let (pool, gate) = (cx.build(Setup::fixed(1))?, cx.gate());
    let handle = pool.submit(gate.then(|| 42))?;
    pool.service().detach();
    drop(pool);
    gate.open();
    expect("the task's outcome", handle.get(), Ok(42))
}

fn a_graceful_shutdown_that_runs_out_reports_and_detaches(cx: &Context) -> Check {
    let pool = cx.build(Setup::fixed(1))?;
    let gate = cx.occupy(&pool, 1)?;
    let ender = Caller::start(move || pool.service().shutdown_gracefully(SHORT).stats);
    cx.advance(SHORT)?;
    expect("the number of tasks interrupted", gate.interrupted(), 1)?;
    cx.advance(SHORT)?;
    let stats = ender.result()?; // The ender has dropped the pool too.
    expect("the state and active count reported", (stats.state, stats.active), (RunState::Stop, 1))
}
