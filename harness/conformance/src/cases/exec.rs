//! EXEC and SAFE-16: the direct executor, and the serial executor over the subject.

use std::sync::Arc;

use poollab_core::{DirectExecutor, SerialExecutor};

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("EXEC-01", direct_runs_on_the_caller: Service),
    case!("EXEC-02", serial_runs_one_at_a_time_in_order: Service),
    case!("EXEC-03", serial_goes_on_after_a_panic: Service, PanicHandler),
    case!("EXEC-04", a_nested_task_goes_to_the_back: Service),
    case!("SAFE-16", serial_survives_a_rejection: Service, Saturation),
    case!("SAFE-16", serial_survives_a_discard: Service, Saturation, Policies),
];

/// It has no pool under it, so it is checked beside each pool that is built on the same crate.
fn direct_runs_on_the_caller(_: &Context) -> Check {
    let ran_on = Log::new();
    submitter_is_told(&DirectExecutor, ran_on.record(thread::current), Told::RanOnCaller)?;
    expect("the task's thread", ran_on.entries(), [thread::current()])?;
    let panic = panic_of(|| DirectExecutor.execute(boom));
    expect("the panic from execute", panic.as_deref(), Some("boom"))
}

fn serial_runs_one_at_a_time_in_order(cx: &Context) -> Check {
    let (serial, ran) = (SerialExecutor::new(cx.pool(Setup::fixed(4))?), Log::new());
    let gate = cx.occupy(&serial, 1)?;
    for number in 0..5 {
        serial.execute(ran.task(number))?;
    }
    cx.at_rest("the number of tasks that ran beside the first", || ran.len(), 0)?;
    gate.open();
    cx.at_rest("the order", || ran.entries(), [0, 1, 2, 3, 4])
}

fn serial_goes_on_after_a_panic(cx: &Context) -> Check {
    let (gate, ran, reported) = (cx.gate(), Log::new(), Log::new());
    let pool = cx.pool(Setup::fixed(2).on_uncaught_panic(report_to(&reported)))?;
    let serial = SerialExecutor::new(pool);
    serial.execute(gate.then(boom))?;
    serial.execute(ran.task("behind"))?;
    gate.open();
    cx.at_rest("the tasks that ran", || ran.entries(), ["behind"])?;
    expect("the panics reported", reported.entries(), ["boom"])
}

fn a_nested_task_goes_to_the_back(cx: &Context) -> Check {
    let serial = Arc::new(SerialExecutor::new(cx.pool(Setup::fixed(4))?));
    let (gate, ran) = (cx.gate(), Log::new());
    let (inside, nested, finish) = (Arc::clone(&serial), ran.task("nested"), ran.task("outer"));
    serial.execute(gate.then(move || {
        _ = inside.execute(nested);
        finish();
    }))?;
    serial.execute(ran.task("waiting"))?;
    gate.open();
    cx.at_rest("the order", || ran.entries(), ["outer", "waiting", "nested"])
}

fn serial_recovers(cx: &Context, setup: Setup, answer: Told) -> Check {
    let (pool, gate) = cx.saturated(setup)?;
    let (serial, ran) = (SerialExecutor::new(pool), Log::new());
    submitter_is_told(&serial, ran.task("refused"), answer)?;
    gate.open();
    cx.settle()?;
    submitter_is_told(&serial, ran.task("later"), Told::Accepted)?;
    cx.at_rest("the tasks that ran", || ran.entries(), ["later"])
}

fn serial_survives_a_rejection(cx: &Context) -> Check {
    serial_recovers(cx, Setup::fixed(1), Told::Saturated)
}

fn serial_survives_a_discard(cx: &Context) -> Check {
    serial_recovers(cx, Setup::fixed(1).policy(Policy::Discard), Told::Discarded)
}
