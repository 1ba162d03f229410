//! The traits that every executor is used through.

use std::sync::Arc;
use std::time::Duration;

use crate::bulk::{self, InvokeAllError, InvokeAnyError};
use crate::sync::{Deadline, Interrupted};
use crate::{Admission, Handle, Policy, Rejected, RunState, Stats, Task};

// ANCHOR: executor
/// Something that runs tasks. Call it through [`ExecutorExt`], which takes closures.
pub trait Executor: Send + Sync {
    /// Hands over a task. An executor that waits for room stops waiting at `deadline`.
    ///
    /// # Errors
    ///
    /// If the task is rejected.
    fn execute_task(&self, task: Task, deadline: Deadline) -> Result<Admission, Rejected>;
}
// ANCHOR_END: executor

macro_rules! executor_through {
    ($($pointer:ty),*) => {$(
        impl<E: Executor + ?Sized> Executor for $pointer {
            #[inline(always)]
            fn execute_task(&self, task: Task, deadline: Deadline) -> Result<Admission, Rejected> {
                E::execute_task(self, task, deadline)
            }
        }
    )*};
}

executor_through!(&E, Box<E>, Arc<E>);

/// An executor with a life cycle. Dropping one [closes](Self::close) it.
pub trait ExecutorService: Executor {
    /// Offers a task once. It never waits, and the policy is not consulted.
    ///
    /// # Errors
    ///
    /// If the pool cannot take the task now. That is not counted as a rejection.
    fn try_execute(&self, task: Task) -> Result<(), Rejected>;

    /// Stops accepting tasks and returns at once. Accepted tasks still run.
    fn shutdown(&self);

    /// Stops accepting tasks, interrupts those that run, and returns those that never started.
    #[doc(alias = "shutdownNow")]
    fn shutdown_now(&self) -> Vec<Task>;

    /// Waits for the pool to terminate, and says whether it did. It does not shut the pool down.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted before the pool has terminated.
    #[doc(alias = "awaitTermination")]
    fn await_termination(&self, limit: Duration) -> Result<bool, Interrupted>;

    /// Shuts down, and waits until every task has ended and every thread has exited.
    ///
    /// An interrupt turns it into `shutdown_now`; it still waits, and leaves the flag set. On one
    /// of the pool's own threads it only shuts down.
    fn close(&self);

    /// Shuts down and waits up to `grace`, then calls `shutdown_now` and waits that long again.
    ///
    /// If tasks are running even then, the pool is [detached](Self::detach). An interrupt skips
    /// the waiting, and its flag stays set. On one of the pool's own threads it only shuts down.
    fn shutdown_gracefully(&self, grace: Duration) -> ShutdownReport;

    /// From now on, dropping the pool shuts it down and does not wait for it.
    fn detach(&self);

    /// Replaces the rejection policy.
    #[doc(alias = "setRejectedExecutionHandler")]
    fn set_policy(&self, policy: Policy);

    /// The pool's name.
    fn name(&self) -> &str;

    /// The run state.
    #[doc(alias = "isShutdown", alias = "isTerminating", alias = "isTerminated")]
    fn state(&self) -> RunState;

    /// The pool's numbers.
    fn stats(&self) -> Stats;
}

/// How [`shutdown_gracefully`](ExecutorService::shutdown_gracefully) went.
#[derive(Debug)]
#[must_use = "tasks may not have run, or may still be running"]
#[non_exhaustive]
pub struct ShutdownReport {
    /// Tasks that were still waiting when the grace ran out.
    pub unstarted: Vec<Task>,
    /// The pool at the end. Unless it has terminated, `active` and `timing` say what still runs.
    pub stats: Stats,
}

impl ShutdownReport {
    /// A report, for an executor that does not get one from the [`kit`](crate::kit).
    pub fn new(unstarted: Vec<Task>, stats: Stats) -> Self {
        Self { unstarted, stats }
    }
}

/// The generic calls of every [`Executor`], trait objects included.
pub trait ExecutorExt: Executor {
    /// Runs a closure or a [`Task`], with no way to get a result.
    ///
    /// # Errors
    ///
    /// If the task is rejected.
    #[inline]
    fn execute(&self, task: impl Into<Task>) -> Result<Admission, Rejected> {
        self.execute_task(task.into(), Deadline::Never)
    }

    // ANCHOR: submit
    /// Runs `body`, and returns a handle to its value or panic.
    ///
    /// If the policy discards the task, the handle is already abandoned.
    ///
    /// # Errors
    ///
    /// If the task is rejected.
    #[inline]
    fn submit<T: Send + 'static>(
        &self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Handle<T>, Rejected> {
        let (task, handle) = Task::with_handle(body);
        self.execute_task(task, Deadline::Never).map(|_| handle)
    }
    // ANCHOR_END: submit

    /// [`submit`](Self::submit) for a priority queue, where higher leaves first.
    ///
    /// # Errors
    ///
    /// If the task is rejected.
    fn submit_with_priority<T: Send + 'static>(
        &self,
        priority: i32,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Handle<T>, Rejected> {
        let (task, handle) = Task::with_handle(body);
        self.execute(task.with_priority(priority)).map(|_| handle)
    }

    /// Runs every body, waits for them all, and returns their resolved handles in order.
    ///
    /// # Errors
    ///
    /// If a task is rejected or the caller is interrupted. All the tasks are then cancelled.
    #[doc(alias = "invokeAll")]
    fn invoke_all<T: Send + 'static>(
        &self,
        bodies: impl IntoIterator<Item = impl FnOnce() -> T + Send + 'static>,
    ) -> Result<Vec<Handle<T>>, InvokeAllError> {
        bulk::invoke_all(self, bodies, Deadline::Never)
    }

    /// [`invoke_all`](Self::invoke_all), but at the limit it cancels what is unfinished and returns.
    ///
    /// # Errors
    ///
    /// As `invoke_all`.
    fn invoke_all_timeout<T: Send + 'static>(
        &self,
        bodies: impl IntoIterator<Item = impl FnOnce() -> T + Send + 'static>,
        limit: Duration,
    ) -> Result<Vec<Handle<T>>, InvokeAllError> {
        bulk::invoke_all(self, bodies, Deadline::after(limit))
    }

    /// Returns the value of the first body to succeed, and cancels the rest.
    ///
    /// # Errors
    ///
    /// If there are no bodies, all of them fail, one is rejected, or the caller is interrupted.
    #[doc(alias = "invokeAny")]
    fn invoke_any<T: Send + 'static, E: Send + 'static>(
        &self,
        bodies: impl IntoIterator<Item = impl FnOnce() -> Result<T, E> + Send + 'static>,
    ) -> Result<T, InvokeAnyError<E>> {
        bulk::invoke_any(self, bodies, Deadline::Never)
    }

    /// [`invoke_any`](Self::invoke_any) with a time limit.
    ///
    /// # Errors
    ///
    /// As `invoke_any`, or [`InvokeAnyError::TimedOut`].
    fn invoke_any_timeout<T: Send + 'static, E: Send + 'static>(
        &self,
        bodies: impl IntoIterator<Item = impl FnOnce() -> Result<T, E> + Send + 'static>,
        limit: Duration,
    ) -> Result<T, InvokeAnyError<E>> {
        bulk::invoke_any(self, bodies, Deadline::after(limit))
    }
}

impl<E: Executor + ?Sized> ExecutorExt for E {}
