//! How the suite reaches a pool.

use std::error::Error;
use std::time::Duration;

use poollab_core::sync::Interrupted;
use poollab_core::{
    Admission, Capacity, ElasticPool, ExecutorExt, ExecutorService, Limits, Reason, Rejected,
    Resize, RunState, Task,
};

use crate::Counter;

/// Any error of a pool's own.
pub type PoolError = Box<dyn Error + Send + Sync>;

/// The body of a task that has a result.
pub type Body = Box<dyn FnOnce() -> u32 + Send>;

/// Waits for a task's value. `None` is any way of saying that there will be none.
pub type Pending = Box<dyn FnOnce() -> Option<u32> + Send>;

/// One pool, as the suite sees it. Dropping the adapter drops the pool.
///
/// Write `execute`, and the methods of the [capabilities](crate::Capability) that the pool has.
/// For a pool that has poollab's traits, [`Service`] and [`Elastic`] are ready-made.
pub trait Adapter: Send + Sync + 'static {
    /// Has the pool call `task.run()`.
    ///
    /// # Errors
    ///
    /// If the pool rejects the task. [`rejection`] makes the error.
    fn execute(&self, task: Task) -> Result<Admission, Rejected>;

    /// Runs `body` through the pool's own call for a task with a result.
    ///
    /// # Errors
    ///
    /// If the pool rejects the task.
    fn evaluate(&self, body: Body) -> Result<Pending, Rejected> {
        let handle = service(self, "evaluate").submit(body)?;
        Ok(Box::new(move || handle.get().ok()))
    }

    /// Stops accepting tasks.
    fn shutdown(&self) {
        service(self, "shutdown").shutdown();
    }

    /// Stops the pool, and returns the tasks that it hands back.
    fn shutdown_now(&self) -> Vec<Task> {
        service(self, "shutdown_now").shutdown_now()
    }

    /// Waits for the pool to terminate, and says whether it did.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted.
    fn await_termination(&self, limit: Duration) -> Result<bool, Interrupted> {
        service(self, "await_termination").await_termination(limit)
    }

    /// The run state.
    fn state(&self) -> RunState {
        service(self, "state").state()
    }

    /// Reads a counter.
    fn count(&self, counter: Counter) -> usize {
        let stats = service(self, "count").stats();
        match counter {
            Counter::PoolSize => stats.pool_size,
            Counter::Active => stats.active,
            Counter::Queued => stats.queued,
            Counter::Completed => usize::try_from(stats.completed).unwrap_or(usize::MAX),
        }
    }

    /// Changes one size. Only an [`ElasticPool`] is asked for [`Resize::Both`].
    ///
    /// # Errors
    ///
    /// If the pool refuses the change.
    fn resize(&self, change: Resize) -> Result<(), PoolError> {
        Ok(required(self.elastic(), "resize").change_sizes(change)?)
    }

    /// Starts one idle worker if the pool is below its core size, and says whether it did.
    fn prestart(&self) -> bool {
        required(self.elastic(), "prestart").prestart_core_thread()
    }

    /// The pool itself, if it is one. The methods above go to it unless they are written.
    fn service(&self) -> Option<&dyn ExecutorService> {
        self.elastic().map(|pool| pool as _)
    }

    /// The pool itself, if it is one.
    fn elastic(&self) -> Option<&dyn ElasticPool> {
        None
    }
}

fn service<'a>(adapter: &'a (impl Adapter + ?Sized), method: &str) -> &'a dyn ExecutorService {
    required(adapter.service(), method)
}

pub(crate) fn required<T>(pool: Option<T>, method: &str) -> T {
    pool.unwrap_or_else(|| panic!("the subject's capabilities call for `Adapter::{method}`"))
}

/// The error of a pool that tells only why it rejected a task.
pub fn rejection(reason: Reason) -> Rejected {
    let unknown = Limits { core: None, max: 0, queue: Capacity::Unbounded };
    Rejected::new(Task::from(|| ()), reason, "", unknown)
}

/// The adapter of any [`ExecutorService`].
#[derive(Debug)]
pub struct Service<P>(pub P);

impl<P: ExecutorService + 'static> Adapter for Service<P> {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        self.0.execute(task)
    }

    fn service(&self) -> Option<&dyn ExecutorService> {
        Some(&self.0)
    }
}

/// The adapter of any [`ElasticPool`].
#[derive(Debug)]
pub struct Elastic<P>(pub P);

impl<P: ElasticPool + 'static> Adapter for Elastic<P> {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        self.0.execute(task)
    }

    fn elastic(&self) -> Option<&dyn ElasticPool> {
        Some(&self.0)
    }
}
