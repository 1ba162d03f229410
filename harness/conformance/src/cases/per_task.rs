//! PERTASK: a thread for each task.

use super::admit::{a_failing_factory_leaves_no_trace, a_panicking_factory_leaves_no_trace};
use super::bulk::{invoke_all_waits_and_keeps_the_order, invoke_any_takes_the_first_success};
use super::fail::{the_handler_gets_the_panic_on_the_worker, the_panic_goes_to_the_handle};
use super::interrupt::stop_interrupts_every_task;
use super::state::shutdown_refuses_the_pools_own_tasks;
use super::*;

pub(super) const CASES: &[Case] = &[
    case!("PERTASK-01", tasks_can_wait_for_one_another: ThreadPerTask, Saturation),
    case!("PERTASK-01", no_thread_is_used_twice: ThreadPerTask),
    case!("PERTASK-02", shutdown_refuses_the_pools_own_tasks: ThreadPerTask, Shutdown),
    case!("PERTASK-03", a_failing_factory_leaves_no_trace: ThreadPerTask, Service, ThreadFactory),
    case!("PERTASK-03", a_panicking_factory_leaves_no_trace: ThreadPerTask, Service, ThreadFactory),
    case!("PERTASK-03", a_live_thread_is_no_help: ThreadPerTask, ThreadFactory),
    case!("PERTASK-04", stop_interrupts_every_task: ThreadPerTask, ShutdownNow, Interrupts),
    case!("PERTASK-05", close_waits_for_a_cancelled_body: ThreadPerTask, Service),
    case!("PERTASK-06", the_handler_gets_the_panic_on_the_worker: ThreadPerTask, PanicHandler),
    case!("PERTASK-06", the_panic_goes_to_the_handle: ThreadPerTask, Handles, PanicHandler),
    case!("PERTASK-06", invoke_all_waits_and_keeps_the_order: ThreadPerTask, Handles),
    case!("PERTASK-06", invoke_any_takes_the_first_success: ThreadPerTask, Handles, Interrupts),
];

fn tasks_can_wait_for_one_another(cx: &Context) -> Check {
    let limit = if MODEL_CHECKED { 3 } else { 100 };
    let pool = cx.pool(Setup::fixed(limit))?;
    cx.occupy(&pool, limit)?;
    submitter_is_told(&pool, nothing, Told::Saturated)
}

fn no_thread_is_used_twice(cx: &Context) -> Check {
    let (pool, first) = (cx.pool(Setup::fixed(1))?, Log::new());
    pool.execute(first.record(thread::current))?;
    let reused = fail::worker_survived(cx, &pool, &first)?;
    expect("whether the next task has the same thread", reused, false)
}

fn a_live_thread_is_no_help(cx: &Context) -> Check {
    let factory = Factory::default();
    let pool = cx.pool(Setup::fixed(2).thread_factory(factory.hook()))?;
    let gate = cx.occupy(&pool, 1)?;
    factory.fail();
    reject::is_turned_away(cx, &pool, &gate, Told::NoThread)
}

fn close_waits_for_a_cancelled_body(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(1))?, cx.gate());
    let handle = pool.submit(gate.task())?;
    gate.await_arrivals(1);
    handle.cancel_and_interrupt();
    let closer = Caller::start(pool.later(|pool| pool.service().close()));
    cx.still_waits("close", &closer)?;
    expect("the state meanwhile", pool.state(), RunState::Shutdown)?;
    gate.open();
    closer.result()
}
