//! The pool that a whole process shares.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use poollab_core::sync::{Deadline, Interrupted, MODEL_CHECKED, thread};
use poollab_core::{
    Admission, Configure, Executor, ExecutorService, Policy, Rejected, RunState, ShutdownReport,
    Stats, Task, available_parallelism,
};

use crate::Pool;
use crate::engine::Shared;

/// The pool for forks from threads that are in no other, and for anyone who needs a default.
///
/// It has one worker fewer than there are cores, since a thread that forks works too, and at least
/// one. They start on demand and do not keep the process alive. When its queue is full, a
/// submitter waits for room.
///
/// ```
/// use poollab_core::prelude::*;
///
/// let pool = poollab_stealing::common();
/// pool.shutdown();
/// assert_eq!(pool.submit(|| 6 * 7)?.get()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
///
/// Under a model checker, where nothing may outlive one execution.
#[doc(alias = "commonPool")]
pub fn common() -> &'static CommonPool {
    static COMMON: LazyLock<CommonPool> = LazyLock::new(|| {
        let builder = Pool::builder()
            .name("common")
            .parallelism(available_parallelism().max(2) - 1)
            .policy(Policy::Block { limit: None });
        CommonPool(builder.build().expect("the settings are valid"))
    });
    if MODEL_CHECKED {
        panic!("a model has no common pool: build a pool of its own");
    }
    &COMMON
}

/// The type of the [`common`] pool. It belongs to everyone, so it ignores every call to stop it.
#[derive(Debug)]
pub struct CommonPool(Pool);

impl CommonPool {
    /// See [`Pool::parallelism`].
    #[doc(alias = "getCommonPoolParallelism")]
    pub fn parallelism(&self) -> usize {
        self.0.parallelism()
    }

    /// See [`Pool::steals`].
    pub fn steals(&self) -> u64 {
        self.0.steals()
    }

    pub(crate) fn engine(&self) -> &Arc<Shared> {
        self.0.0.engine()
    }
}

impl Executor for CommonPool {
    #[inline]
    fn execute_task(&self, task: Task, deadline: Deadline) -> Result<Admission, Rejected> {
        self.0.execute_task(task, deadline)
    }
}

impl ExecutorService for CommonPool {
    fn try_execute(&self, task: Task) -> Result<(), Rejected> {
        self.0.try_execute(task)
    }

    fn shutdown(&self) {}

    fn shutdown_now(&self) -> Vec<Task> {
        Vec::new()
    }

    /// It never terminates, so this says `false` at once.
    fn await_termination(&self, _: Duration) -> Result<bool, Interrupted> {
        thread::check_interrupt().map(|()| false)
    }

    fn close(&self) {}

    fn shutdown_gracefully(&self, _: Duration) -> ShutdownReport {
        ShutdownReport::new(Vec::new(), self.stats())
    }

    fn detach(&self) {}

    fn set_policy(&self, policy: Policy) {
        self.0.set_policy(policy);
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn state(&self) -> RunState {
        self.0.state()
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}
