//! The pool under test, with the calls that a user would make.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::sync::{Deadline, Interrupted};
use poollab_core::{
    Admission, ElasticPool, Executor, ExecutorService, Rejected, Resize, RunState, Stats, Task,
};

use super::Case;
use crate::adapter::required;
use crate::{Adapter, Capability, Counter, Pending, PoolError};

/// An adapter, seen by one case. Clones are the same pool.
#[derive(Clone)]
pub(crate) struct Pool {
    pub(super) adapter: Arc<dyn Adapter>,
    pub(super) case: &'static Case,
}

impl Executor for Pool {
    fn execute_task(&self, task: Task, _: Deadline) -> Result<Admission, Rejected> {
        if task.status().is_some() {
            self.case.uses(Capability::Handles);
        }
        self.adapter.execute(task)
    }
}

impl Pool {
    fn with(&self, capability: Capability) -> &dyn Adapter {
        self.case.uses(capability);
        &*self.adapter
    }

    /// `submit`, by whatever means the pool has. Call the result to wait for the value.
    pub(crate) fn evaluate(
        &self,
        body: impl FnOnce() -> u32 + Send + 'static,
    ) -> Result<Pending, Rejected> {
        self.with(Capability::Results).evaluate(Box::new(body))
    }

    pub(crate) fn shutdown(&self) {
        self.with(Capability::Shutdown).shutdown();
    }

    pub(crate) fn shutdown_now(&self) -> Vec<Task> {
        self.with(Capability::ShutdownNow).shutdown_now()
    }

    pub(crate) fn await_termination(&self, limit: Duration) -> Result<bool, Interrupted> {
        self.with(Capability::Shutdown).await_termination(limit)
    }

    pub(crate) fn is_terminated(&self) -> bool {
        self.await_termination(Duration::ZERO) == Ok(true)
    }

    pub(crate) fn state(&self) -> RunState {
        self.with(Capability::RunStates).state()
    }

    pub(crate) fn count(&self, counter: Counter) -> usize {
        self.with(Capability::Counts(counter)).count(counter)
    }

    pub(crate) fn size(&self) -> usize {
        self.count(Counter::PoolSize)
    }

    pub(crate) fn resize(&self, change: Resize) -> Result<(), Refused> {
        self.with(Capability::Resizing).resize(change).map_err(Refused)
    }

    pub(crate) fn prestart(&self) -> bool {
        self.with(Capability::Prestart).prestart()
    }

    pub(crate) fn stats(&self) -> Stats {
        self.service().stats()
    }

    pub(crate) fn service(&self) -> &dyn ExecutorService {
        required(self.with(Capability::Service).service(), "service")
    }

    pub(crate) fn elastic(&self) -> &dyn ElasticPool {
        required(self.with(Capability::Elastic).elastic(), "elastic")
    }

    /// A closure that makes `call` on this pool, for a task or another thread to run.
    pub(crate) fn later<T, F>(&self, call: F) -> impl FnOnce() -> T + Send + use<T, F>
    where
        F: FnOnce(&Self) -> T + Send,
    {
        let pool = self.clone();
        move || call(&pool)
    }
}

/// A pool would not take these sizes.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Refused(pub(super) PoolError);
