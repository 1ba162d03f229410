//! Bodies and callbacks that run as tasks of an executor.

use std::sync::Arc;

use poollab_core::sync::thread;
use poollab_core::{Executor, ExecutorExt, Panic, Reason, Rejected, Task};

use crate::chain::ignoring_value;
use crate::completer::Duty;
use crate::failure::attempt;
use crate::value::{self, Value};
use crate::{Failure, Fallible, Stage, agenda};

/// Runs `body` on `executor`, and returns the stage of its outcome.
///
/// If the executor drops the task, as a discarding policy does, the stage is
/// [abandoned](Failure::Abandoned).
///
/// # Errors
///
/// If the executor rejects the task.
#[doc(alias = "supplyAsync")]
pub fn supply_async_on<T: Send + 'static>(
    executor: &(impl Executor + ?Sized),
    body: impl FnOnce() -> Fallible<T> + Send + 'static,
) -> Result<Stage<T>, Rejected> {
    let (duty, stage) = Stage::with_duty();
    executor.execute(task(duty, body)).map(|_| stage)
}

/// [`supply_async_on`] for a body with no value.
///
/// # Errors
///
/// If the executor rejects the task.
#[doc(alias = "runAsync")]
pub fn run_async_on(
    executor: &(impl Executor + ?Sized),
    body: impl FnOnce() -> Fallible<()> + Send + 'static,
) -> Result<Stage<()>, Rejected> {
    supply_async_on(executor, body)
}

fn task<T: Send + 'static>(
    duty: Duty,
    body: impl FnOnce() -> Fallible<T> + Send + 'static,
) -> Task {
    let outcome = || attempt(|| Ok(Value::new(body()?)));
    Task::from(|| duty.fulfil(outcome, agenda::now))
}

/// CF-16: the caller has long gone, so a rejection fails the stage.
fn hand_over<T: Send + 'static>(
    executor: &dyn Executor,
    duty: Duty,
    callback: impl FnOnce() -> Fallible<T> + Send + 'static,
) {
    let cell = Arc::clone(&duty.0);
    if cell.is_done() {
        return;
    }
    // A policy that panics has dropped the task on its way, and so abandoned the stage.
    if let Ok(Err(rejected)) = Panic::catch(|| executor.execute(task(duty, callback))) {
        if matches!(rejected.reason(), Reason::Interrupted) {
            // The interrupt was meant for this thread's own work, which will not see the error.
            thread::current().interrupt();
        }
        cell.reject(rejected, agenda::later);
    }
}

/// An async callback runs as a task of `executor`, which is kept until then: pass an `Arc` of a
/// pool. If the executor rejects it, its stage fails with [`Failure::Rejected`].
impl<T: Send + 'static> Stage<T> {
    /// [`then_apply`](Self::then_apply) on `executor`. A failure passes on without a task.
    #[doc(alias = "thenApplyAsync")]
    pub fn then_apply_async_on<U: Send + 'static>(
        self,
        executor: impl Executor + 'static,
        apply: impl FnOnce(T) -> Fallible<U> + Send + 'static,
    ) -> Stage<U> {
        let (duty, next) = Stage::with_duty();
        let dependent = move |outcome| match value::open(outcome) {
            Ok(value) => hand_over(&executor, duty, || apply(value)),
            Err(failure) => duty.fulfil(|| Err(failure), agenda::later),
        };
        self.cell.attach(dependent, agenda::now);
        next
    }

    /// [`then_accept`](Self::then_accept) on `executor`.
    #[doc(alias = "thenAcceptAsync")]
    pub fn then_accept_async_on(
        self,
        executor: impl Executor + 'static,
        accept: impl FnOnce(T) -> Fallible<()> + Send + 'static,
    ) -> Stage<()> {
        self.then_apply_async_on(executor, accept)
    }

    /// [`then_run`](Self::then_run) on `executor`.
    #[doc(alias = "thenRunAsync")]
    pub fn then_run_async_on(
        self,
        executor: impl Executor + 'static,
        run: impl FnOnce() -> Fallible<()> + Send + 'static,
    ) -> Stage<()> {
        self.then_apply_async_on(executor, ignoring_value(run))
    }

    /// [`handle`](Self::handle) on `executor`.
    #[doc(
        alias = "handleAsync",
        alias = "exceptionallyAsync",
        alias = "whenCompleteAsync"
    )]
    pub fn handle_async_on<U: Send + 'static>(
        self,
        executor: impl Executor + 'static,
        handle: impl FnOnce(Result<T, Failure>) -> Fallible<U> + Send + 'static,
    ) -> Stage<U> {
        self.handle(Ok).then_apply_async_on(executor, handle)
    }
}
