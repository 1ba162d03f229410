//! Choosing a pool's sizes, queue, policy and hooks.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use poollab_core::kit::{Chassis, Options, SizeOptions};
use poollab_core::{BuildError, Capacity, Configure, ConfigureSizes, DEFAULT_QUEUE_CAPACITY, Task};

use crate::Pool;
use crate::executor::ThreadPoolExecutor;
use crate::locks::Fairness;
use crate::queue::{
    self, ArrayQueue, BlockingQueue, HandOffQueue, LinkedQueue, PriorityQueue, RingQueue,
};

/// Which queue a pool's tasks wait in. [`queue`] compares them.
#[derive(Clone)]
pub enum Queue {
    /// A [`RingQueue`] of this capacity. The default is a ring of 65,536.
    Ring(usize),
    /// An [`ArrayQueue`] of this capacity.
    Array(usize),
    /// A [`LinkedQueue`].
    Linked(Capacity),
    /// A [`HandOffQueue`].
    HandOff(Fairness),
    /// A [`PriorityQueue`] that yields the highest [`Task::priority`] first.
    Priority(Capacity),
    /// Any other, such as a [`DelayQueue`](queue::DelayQueue) or your own.
    ///
    /// A task offered straight to it starts no worker, and nothing stops it coming after shutdown.
    Custom(Arc<dyn BlockingQueue<Task>>),
}

impl Queue {
    fn build(self) -> Result<Arc<dyn BlockingQueue<Task>>, BuildError> {
        let urgency = |task: &Task| Reverse(task.priority());
        Ok(match self {
            Self::Ring(capacity) => Arc::new(RingQueue::new(capacity)?),
            Self::Array(capacity) => Arc::new(ArrayQueue::new(capacity)?),
            Self::Linked(capacity) => Arc::new(LinkedQueue::new(queue::bound_of(capacity))?),
            Self::HandOff(fairness) => Arc::new(HandOffQueue::new(fairness)),
            Self::Priority(capacity) => {
                Arc::new(PriorityQueue::new(queue::bound_of(capacity), urgency)?)
            }
            Self::Custom(queue) => queue,
        })
    }
}

impl Default for Queue {
    fn default() -> Self {
        Self::Ring(DEFAULT_QUEUE_CAPACITY)
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ring(capacity) => write!(f, "Ring({capacity})"),
            Self::Array(capacity) => write!(f, "Array({capacity})"),
            Self::Linked(capacity) => write!(f, "Linked({capacity:?})"),
            Self::HandOff(fairness) => write!(f, "HandOff({fairness:?})"),
            Self::Priority(capacity) => write!(f, "Priority({capacity:?})"),
            Self::Custom(queue) => write!(f, "Custom({:?})", queue.capacity()),
        }
    }
}

/// Builds a [`Pool`]. Most of its calls come from [`Configure`] and [`ConfigureSizes`].
#[derive(Debug, Default)]
#[must_use]
pub struct Builder {
    options: Options,
    sizes: SizeOptions,
    queue: Queue,
}

impl Builder {
    /// Sets the queue.
    #[doc(alias = "workQueue")]
    pub fn queue(mut self, queue: Queue) -> Self {
        self.queue = queue;
        self
    }

    /// Sets the fastest FIFO queue that has this capacity: a ring, a hand-off queue for zero, or a
    /// linked queue for no bound.
    pub fn queue_capacity(self, capacity: impl Into<Capacity>) -> Self {
        self.queue(match capacity.into() {
            Capacity::Bounded(0) => Queue::HandOff(Fairness::Unfair),
            Capacity::Bounded(capacity) => Queue::Ring(capacity),
            Capacity::Unbounded => Queue::Linked(Capacity::Unbounded),
        })
    }

    /// Makes the pool. It starts no thread yet.
    ///
    /// # Errors
    ///
    /// If the sizes do not fit together, the queue's capacity is out of range, or the name holds a
    /// NUL.
    pub fn build(self) -> Result<Pool, BuildError> {
        self.build_executor("ctl").map(Pool::new)
    }

    pub(crate) fn build_executor(
        self,
        default_name: &str,
    ) -> Result<Arc<ThreadPoolExecutor>, BuildError> {
        let (sizes, queue) = (self.sizes.resolve()?, self.queue.build()?);
        let chassis = Chassis::new(default_name, self.options)?;
        Ok(ThreadPoolExecutor::new(sizes, queue, chassis))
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
