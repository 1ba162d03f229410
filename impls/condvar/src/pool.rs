//! The public face of the pool.

use crossbeam_utils::CachePadded;
use poollab_core::kit::{Chassis, Options, Owner, SizeOptions};
use poollab_core::sync::{Condvar, Mutex};
use poollab_core::{
    BuildError, Capacity, Configure, ConfigureSizes, ElasticPool, InvalidSizes, Resize, Sizes, Task,
};

use crate::engine::Shared;
use crate::queue::{Order, Queue};
use crate::state::State;

/// A pool with a core size, a max and one queue. Dropping it waits for its tasks.
#[doc(alias = "ThreadPoolExecutor")]
#[derive(Debug)]
pub struct Pool(Owner<Shared>);

impl Pool {
    /// Starts from the defaults: a worker for each core, and a FIFO queue of 65,536 tasks.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

poollab_core::executor_service!(Pool, 0);

impl ElasticPool for Pool {
    fn sizes(&self) -> Sizes {
        self.0.engine().state.lock().sizes
    }

    fn change_sizes(&self, change: Resize) -> Result<(), InvalidSizes> {
        self.0.engine().change_sizes(change)
    }

    fn prestart_core_thread(&self) -> bool {
        self.0.engine().add_core_worker()
    }

    fn inspect_queue(&self, visit: &mut dyn FnMut(&Task)) {
        self.0.engine().inspect_queue(visit);
    }

    fn remove_where(&self, unwanted: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        self.0.engine().remove_where(unwanted)
    }
}

/// Settings for a [`Pool`]. Most of its calls come from [`Configure`] and [`ConfigureSizes`].
///
/// | Java's queue | Here |
/// | --- | --- |
/// | `ArrayBlockingQueue(n)`, `LinkedBlockingQueue(n)` | `.capacity(n)` |
/// | `LinkedBlockingQueue()` | `.capacity(Capacity::Unbounded)` |
/// | `SynchronousQueue()` | `.capacity(0)` |
/// | `PriorityBlockingQueue()` | `.order(Order::Priority).capacity(Capacity::Unbounded)` |
#[derive(Debug, Default)]
#[must_use = "a builder does nothing until it is built"]
pub struct Builder {
    options: Options,
    sizes: SizeOptions,
    capacity: Capacity,
    order: Order,
}

impl Builder {
    /// Sets how many tasks can wait. With zero, a task goes straight to a worker or is refused.
    ///
    /// The default is 65,536. The memory is taken only as it is needed.
    pub fn capacity(mut self, capacity: impl Into<Capacity>) -> Self {
        self.capacity = capacity.into();
        self
    }

    /// Sets which waiting task leaves next. The default is the one that came first.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// Builds the pool. It starts no thread until it has a task.
    ///
    /// # Errors
    ///
    /// If the sizes do not fit together, or the name cannot be given to a thread.
    pub fn build(self) -> Result<Pool, BuildError> {
        let state = State::new(self.sizes.resolve()?, self.capacity, Queue::new(self.order));
        Ok(Pool(Owner::new(Shared {
            state: CachePadded::new(Mutex::new(state)),
            work: Condvar::new(),
            terminated: Condvar::new(),
            order: self.order,
            chassis: Chassis::new("condvar", self.options)?,
        })))
    }
}

impl Configure for Builder {
    fn options(&mut self) -> &mut Options {
        &mut self.options
    }
}

impl ConfigureSizes for Builder {
    fn size_options(&mut self) -> &mut SizeOptions {
        &mut self.sizes
    }
}
