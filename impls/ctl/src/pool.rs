//! The user's end of the pool.

use std::sync::Arc;

use poollab_core::kit::Owner;
use poollab_core::{ElasticPool, InvalidSizes, Resize, Sizes, Task, executor_service};

use crate::Builder;
use crate::executor::ThreadPoolExecutor;

/// A pool with a core size, a max and a queue, that behaves as Java's `ThreadPoolExecutor` does.
///
/// A task goes to a new worker while the pool is below its core size, then to the queue, then to a
/// new worker while the pool is below max, and then to the [`Policy`](poollab_core::Policy).
/// Dropping the pool waits for its tasks.
///
/// ```
/// use poollab_core::{Policy, prelude::*};
/// use poollab_ctl::{Pool, Queue};
///
/// let pool = Pool::builder()
///     .core(2)
///     .max(4)
///     .queue(Queue::Array(100))
///     .policy(Policy::CallerRuns)
///     .build()?;
/// assert_eq!(pool.submit(|| 6 * 7)?.get()?, 42);
/// pool.resize(8, 16)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "ThreadPoolExecutor")]
#[derive(Debug)]
pub struct Pool(Owner<ThreadPoolExecutor>);

impl Pool {
    /// A builder with the defaults: a worker for each processor, and a ring of 65,536 tasks.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn new(executor: Arc<ThreadPoolExecutor>) -> Self {
        Self(Owner::new(executor))
    }
}

executor_service!(Pool, 0);

impl ElasticPool for Pool {
    fn sizes(&self) -> Sizes {
        self.0.engine().sizes()
    }

    fn change_sizes(&self, change: Resize) -> Result<(), InvalidSizes> {
        self.0.engine().change_sizes(change)
    }

    fn prestart_core_thread(&self) -> bool {
        self.0.engine().prestart_core_thread()
    }

    fn inspect_queue(&self, visit: &mut dyn FnMut(&Task)) {
        self.0.engine().inspect_queue(visit);
    }

    fn remove_where(&self, unwanted: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        self.0.engine().remove_where(unwanted)
    }
}
