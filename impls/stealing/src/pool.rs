//! The pool that users hold.

use poollab_core::kit::Owner;

use crate::engine::Shared;
use crate::worker::Worker;
use crate::{Builder, Scope};

/// A pool whose workers each keep their own work, and steal when they run out.
///
/// Dropping it waits for its tasks, and for those that they submit.
#[doc(alias = "ForkJoinPool")]
#[derive(Debug)]
pub struct Pool(pub(crate) Owner<Shared>);

impl Pool {
    /// Starts from the defaults: a worker for each core, and room for 65,536 tasks from outside.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs `body` on the calling thread, with this pool's workers to steal what it forks.
    ///
    /// A caller from outside works beside them until `body` returns, so one more thread than the
    /// parallelism is busy. To leave it all to the workers, `submit` the closure instead.
    ///
    /// It is never rejected. If the pool has stopped or cannot start a thread, the caller runs
    /// every fork itself.
    ///
    /// ```
    /// use poollab_stealing::{Pool, parallel};
    ///
    /// let pool = Pool::builder().parallelism(3).build()?;
    /// assert_eq!(pool.install(|| parallel::over(1..=100).sum::<u32>()), 5050);
    /// # Ok::<(), poollab_core::BuildError>(())
    /// ```
    #[doc(alias = "invoke")]
    pub fn install<T>(&self, body: impl FnOnce() -> T + Send) -> T {
        Worker::within(self.0.engine(), |_| body())
    }

    /// [`join`](crate::join) in this pool, as by [`install`](Self::install).
    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        self.install(|| crate::join(a, b))
    }

    /// [`scope`](crate::scope) in this pool, as by [`install`](Self::install).
    pub fn scope<'env, T>(
        &self,
        body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> T + Send,
    ) -> T {
        self.install(|| crate::scope(body))
    }

    /// How many workers take tasks.
    #[doc(alias = "getParallelism")]
    pub fn parallelism(&self) -> usize {
        self.0.engine().settings.parallelism
    }

    /// How many tasks and forks one thread has taken from another's deque.
    #[doc(alias = "getStealCount")]
    pub fn steals(&self) -> u64 {
        self.0.engine().steals()
    }
}

poollab_core::executor_service!(Pool, 0);
