//! What a pool with a core size, a max and one queue offers beyond running tasks.

use std::time::Duration;

use crate::{ExecutorService, InvalidSizes, Resize, Sizes, Status, Task};

/// A pool shaped like `ThreadPoolExecutor`: it can be resized, and its queue can be edited.
///
/// A change of size that fails changes nothing.
#[doc(alias = "ThreadPoolExecutor")]
pub trait ElasticPool: ExecutorService {
    /// The sizes in force.
    fn sizes(&self) -> Sizes;

    /// Makes one change to the sizes. It never interrupts a running task.
    fn change_sizes(&self, change: Resize) -> Result<(), InvalidSizes>;

    /// Starts an idle worker if the pool is below its core size, and says whether it did.
    #[doc(alias = "prestartCoreThread")]
    fn prestart_core_thread(&self) -> bool;

    /// Shows `visit` each queued task, next to leave first. It must not call the pool.
    fn inspect_queue(&self, visit: &mut dyn FnMut(&Task));

    /// Takes out the queued tasks that `unwanted` picks. It must not call the pool.
    fn remove_where(&self, unwanted: &mut dyn FnMut(&Task) -> bool) -> Vec<Task>;

    /// Sets core and max together.
    fn resize(&self, core: usize, max: usize) -> Result<(), InvalidSizes> {
        self.change_sizes(Resize::Both { core, max })
    }

    /// Sets the core size. Raising it starts workers for queued tasks at once.
    #[doc(alias = "setCorePoolSize")]
    fn set_core(&self, core: usize) -> Result<(), InvalidSizes> {
        self.change_sizes(Resize::Core(core))
    }

    /// Sets max. Lowering it retires surplus workers as soon as they are idle.
    #[doc(alias = "setMaximumPoolSize")]
    fn set_max(&self, max: usize) -> Result<(), InvalidSizes> {
        self.change_sizes(Resize::Max(max))
    }

    /// Sets the keep-alive, also for workers that are already idle.
    #[doc(alias = "setKeepAliveTime")]
    fn set_keep_alive(&self, keep_alive: Duration) -> Result<(), InvalidSizes> {
        self.change_sizes(Resize::KeepAlive(keep_alive))
    }

    /// Turns core time-out on or off.
    #[doc(alias = "allowCoreThreadTimeOut")]
    fn set_core_timeout(&self, on: bool) -> Result<(), InvalidSizes> {
        self.change_sizes(Resize::CoreTimeout(on))
    }

    /// Starts idle workers up to the core size, and says how many.
    #[doc(alias = "prestartAllCoreThreads")]
    fn prestart_all_core_threads(&self) -> usize {
        std::iter::from_fn(|| self.prestart_core_thread().then_some(())).count()
    }

    /// Takes the task of `handle` out of the queue, if it is there.
    fn remove(&self, handle: &dyn AsRef<Status>) -> Option<Task> {
        let wanted = Some(handle.as_ref());
        self.remove_where(&mut |task| task.status() == wanted).pop()
    }

    /// Drops the queued tasks that were cancelled, and says how many.
    fn purge(&self) -> usize {
        self.remove_where(&mut Task::is_cancelled).len()
    }
}
