//! FJ: where a work-stealing pool differs.

use super::fail::the_handler_gets_the_panic_on_the_worker;
use super::future::{cancelling_a_resolved_handle_does_nothing, cancelling_wakes_every_waiter};
use super::interrupt::stop_interrupts_every_task;
use super::state::stop_returns_the_queue_in_order;
use super::*;

pub(super) const CASES: &[Case] = &[
    case!("FJ-09", cancelling_a_resolved_handle_does_nothing: Deques, Handles),
    case!("FJ-09", cancelling_wakes_every_waiter: Deques, Handles),
    case!("FJ-10", the_handler_gets_the_panic_on_the_worker: Deques, PanicHandler),
    case!("FJ-10", the_worker_lives_on: Deques),
    case!("FJ-13", a_running_task_may_submit_after_shutdown: Deques, Shutdown),
    case!("FJ-14", stop_interrupts_every_task: Deques, ShutdownNow, Interrupts),
    case!("FJ-14", stop_returns_the_queue_in_order: Deques, Shutdown, ShutdownNow),
];

fn the_worker_lives_on(cx: &Context) -> Check {
    expect("whether the next task has the same thread", fail::survives_a_panic(cx)?, true)
}

fn a_running_task_may_submit_after_shutdown(cx: &Context) -> Check {
    let (pool, gate, ran) = (cx.pool(Setup::fixed(1))?, cx.gate(), Log::new());
    let nested = ran.task("nested");
    pool.execute(gate.then(pool.later(|pool| _ = pool.execute(nested))))?;
    pool.shutdown();
    submitter_is_told(&pool, ran.task("outside"), Told::ShutDown)?;
    gate.open();
    cx.terminates(&pool)?;
    expect("the tasks that ran", ran.entries(), ["nested"])
}
