//! The serial executor, over delegates that run its turn inline, elsewhere, or not at all.

use std::sync::Arc;

use poollab_core::prelude::*;
use poollab_core::sync::{Deadline, Mutex, VolatileBool};
use poollab_core::{Admission, DirectExecutor, Limits, Reason, Rejected, SerialExecutor, Task};

use super::handle::get;
use crate::model::{Model, actor, actor_with, either};
use crate::probe::Probe;

pub(super) fn models() -> Vec<Model> {
    let order = &["main first", "main second"];
    vec![
        Model::new("serial/two-submitters", order, || {
            two_submitters(DirectExecutor)
        }),
        Model::new("serial/two-submitters-on-threads", order, || {
            two_submitters(OnThreads)
        }),
        Model::new(
            "serial/submit-vs-end-of-turn",
            &["in order"],
            submit_vs_end_of_turn,
        ),
        Model::new(
            "serial/refusal-vs-submit",
            &["main refused", "rival refused"],
            refusal_vs_submit,
        ),
    ]
}

/// Runs each task on a new thread.
struct OnThreads;

impl Executor for OnThreads {
    fn execute_task(&self, task: Task, _: Deadline) -> Result<Admission, Rejected> {
        _ = actor("delegate", || task.run());
        Ok(Admission::Accepted)
    }
}

/// Refuses its first task, and runs the others inline.
#[derive(Default)]
struct RefusesOnce(VolatileBool);

impl Executor for RefusesOnce {
    fn execute_task(&self, task: Task, deadline: Deadline) -> Result<Admission, Rejected> {
        if self.0.swap(true) {
            return DirectExecutor.execute_task(task, deadline);
        }
        Err(Rejected::new(
            task,
            Reason::Saturated,
            "delegate",
            Limits::default(),
        ))
    }
}

/// Gives each task its place in the order, and fails if two overlap.
#[derive(Default)]
struct Order {
    is_busy: VolatileBool,
    served: Mutex<usize>,
}

impl Order {
    fn task(self: &Arc<Self>) -> impl FnOnce() -> usize + use<> {
        let order = Arc::clone(self);
        move || {
            assert!(!order.is_busy.swap(true), "two tasks overlapped");
            let mut served = order.served.lock();
            *served += 1;
            order.is_busy.store(false);
            *served
        }
    }
}

fn two_submitters(delegate: impl Executor + 'static) -> &'static str {
    let (serial, order) = (
        Arc::new(SerialExecutor::new(delegate)),
        Arc::new(Order::default()),
    );
    let task = order.task();
    let rival = actor_with(&serial, "rival", |serial| serial.submit(task));
    let handles = [serial.submit(order.task()), rival.join()];
    let places = handles.map(|handle| get(&handle.expect("there is room")));
    assert!(places.iter().all(Result::is_ok));
    either(places[0] == Ok(1), "main first", "main second")
}

/// The second task comes as the first one's turn finds the line empty and ends.
fn submit_vs_end_of_turn() -> &'static str {
    let (serial, order) = (SerialExecutor::new(OnThreads), Arc::new(Order::default()));
    let handles = [(); 3].map(|()| serial.submit(order.task()).expect("there is room"));
    assert_eq!(handles.each_ref().map(get), [Ok(1), Ok(2), Ok(3)]);
    "in order"
}

/// Nothing may be accepted behind a turn that the delegate then refuses.
fn refusal_vs_submit() -> &'static str {
    let serial = Arc::new(SerialExecutor::new(RefusesOnce::default()));
    let probes = [Probe::default(), Probe::default()];
    let task = probes[1].task();
    let rival = actor_with(&serial, "rival", |serial| serial.execute(task).is_ok());
    let accepted = serial.execute(probes[0].task()).is_ok();
    assert_ne!(accepted, rival.join(), "exactly one is refused");
    probes[0].assert_fate(accepted);
    probes[1].assert_fate(!accepted);
    either(accepted, "rival refused", "main refused")
}
