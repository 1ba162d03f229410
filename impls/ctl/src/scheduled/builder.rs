//! Choosing a scheduled pool's size, capacity and policies.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::kit::{Engine, Options, Owner};
use poollab_core::sync::{Instant, VolatileBool};
use poollab_core::{BuildError, Capacity, Configure, ConfigureSizes, Task};

use super::{AfterShutdown, ScheduledPool, Scheduler, Timetable};
use crate::Queue;
use crate::queue::{self, DelayQueue};

/// Builds a [`ScheduledPool`]. The name, hooks, policy and clock come from [`Configure`].
#[derive(Debug)]
#[must_use]
pub struct Builder {
    pool: crate::Builder,
    capacity: Capacity,
    delayed: AfterShutdown,
    periodic: AfterShutdown,
    removes_on_cancel: bool,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            pool: crate::Builder::default(),
            capacity: Capacity::default(),
            delayed: AfterShutdown::Run,
            periodic: AfterShutdown::Cancel,
            removes_on_cancel: true,
        }
    }
}

impl Builder {
    /// Sets the number of workers. The default is the machine's parallelism. Zero means one, which
    /// retires when there is nothing to wait for.
    #[doc(alias = "corePoolSize")]
    pub fn core(mut self, core: usize) -> Self {
        self.pool = self.pool.core(core);
        self
    }

    /// Sets how long a worker that the pool can spare stays idle. The default is a minute.
    pub fn keep_alive(mut self, keep_alive: Duration) -> Self {
        self.pool = self.pool.keep_alive(keep_alive);
        self
    }

    /// Lets idle workers retire, all but one while a timer is pending. The default is off.
    #[doc(alias = "allowCoreThreadTimeOut")]
    pub fn core_timeout(mut self, on: bool) -> Self {
        self.pool = self.pool.core_timeout(on);
        self
    }

    /// Sets how many tasks can wait. The default is 65,536, where Java has no bound (SAFE-07).
    ///
    /// A periodic task always gets back in, so the queue can exceed this by one for each worker.
    pub fn queue_capacity(mut self, capacity: impl Into<Capacity>) -> Self {
        self.capacity = capacity.into();
        self
    }

    /// Sets what a shutdown does to one-shot tasks. By default they [run](AfterShutdown::Run).
    pub fn delayed_after_shutdown(mut self, fate: AfterShutdown) -> Self {
        self.delayed = fate;
        self
    }

    /// Sets what a shutdown does to periodic tasks. By default it [cancels](AfterShutdown::Cancel)
    /// them.
    pub fn periodic_after_shutdown(mut self, fate: AfterShutdown) -> Self {
        self.periodic = fate;
        self
    }

    /// Sets whether a cancelled timer leaves the queue at once, as it does by default (SAFE-12).
    /// If not, it stays until it is due or purged, or the pool is shut down.
    #[doc(alias = "setRemoveOnCancelPolicy")]
    pub fn remove_on_cancel(mut self, on: bool) -> Self {
        self.removes_on_cancel = on;
        self
    }

    /// Makes the pool. It starts no thread yet.
    ///
    /// # Errors
    ///
    /// If the capacity is zero, core time-out has no keep-alive, or the name holds a NUL.
    pub fn build(self) -> Result<ScheduledPool, BuildError> {
        let due = |task: &Task| task.due().unwrap_or_else(Instant::now);
        let queue = Arc::new(DelayQueue::new(queue::bound_of(self.capacity), due)?);
        let on_the_queue = self.pool.queue(Queue::Custom(Arc::clone(&queue) as _));
        let executor = on_the_queue.build_executor("scheduled")?;
        let timetable = Arc::new(Timetable {
            queue,
            clock: executor.chassis().clock().clone(),
            executor: Arc::downgrade(&executor),
            keeps_delayed: VolatileBool::new(self.delayed == AfterShutdown::Run),
            keeps_periodic: VolatileBool::new(self.periodic == AfterShutdown::Run),
            removes_on_cancel: self.removes_on_cancel,
        });
        Ok(ScheduledPool(Owner::new(Scheduler {
            executor,
            timetable,
        })))
    }
}

impl Configure for Builder {
    fn options(&mut self) -> &mut Options {
        self.pool.options()
    }
}
