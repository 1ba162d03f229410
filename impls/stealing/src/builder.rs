//! A pool's settings.

use std::time::Duration;

use poollab_core::kit::{Chassis, Options, Owner, Ring};
use poollab_core::{BuildError, Configure, DEFAULT_QUEUE_CAPACITY, available_parallelism};

use crate::Pool;
use crate::deque::Fences;
use crate::engine::{Settings, Shared};

/// The JDK's limit on the parallelism, and here on the spares too.
const MAX_WORKERS: usize = 32_767;

/// The order in which a worker runs the tasks that its own tasks submit.
///
/// Either way a thief takes the oldest, and forks run newest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// Newest first. It keeps caches warm and deques short when tasks divide their work.
    #[default]
    Lifo,
    /// Oldest first. It is fair to tasks that stand for events.
    #[doc(alias = "asyncMode")]
    Fifo,
}

/// Settings for a [`Pool`]. More of its calls come from [`Configure`].
#[derive(Debug)]
#[must_use = "a builder does nothing until it is built"]
pub struct Builder {
    options: Options,
    parallelism: Option<usize>,
    max_spares: usize,
    queue_capacity: usize,
    keep_alive: Duration,
    order: Order,
    fences: Option<Fences>,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            options: Options::default(),
            parallelism: None,
            max_spares: 256,
            queue_capacity: DEFAULT_QUEUE_CAPACITY,
            keep_alive: Duration::from_secs(60),
            order: Order::default(),
            fences: None,
        }
    }
}

impl Builder {
    /// Sets how many workers take tasks, from 1 to 32,767. The default is the number of cores.
    pub fn parallelism(mut self, workers: usize) -> Self {
        self.parallelism = Some(workers);
        self
    }

    /// Sets how many more threads may stand in for workers that are in
    /// [`managed_block`](crate::managed_block) or wait for a handle. The default is 256.
    #[doc(alias = "maximumPoolSize", alias = "maximumSpares")]
    pub fn max_spares(mut self, threads: usize) -> Self {
        self.max_spares = threads;
        self
    }

    /// Sets how many tasks from outside the pool can wait. The default is 65,536.
    ///
    /// What the pool's own tasks submit or fork does not count, and is never refused for room.
    pub fn queue_capacity(mut self, tasks: usize) -> Self {
        self.queue_capacity = tasks;
        self
    }

    /// Sets how long a worker stays idle before it retires. The default is a minute.
    pub fn keep_alive(mut self, idle: Duration) -> Self {
        self.keep_alive = idle;
        self
    }

    /// Sets the order in which a worker runs what its tasks submit. The default is newest first.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// Sets how owners and thieves synchronise. The default is [`Fences::fastest`].
    pub fn fences(mut self, fences: Fences) -> Self {
        self.fences = Some(fences);
        self
    }

    /// Builds the pool. Its workers start when there is work for them.
    ///
    /// # Errors
    ///
    /// If a number is out of range, or the name cannot be given to a thread.
    pub fn build(self) -> Result<Pool, BuildError> {
        let parallelism = self.parallelism.unwrap_or_else(available_parallelism);
        BuildError::check_range("parallelism", parallelism, 1..=MAX_WORKERS)?;
        BuildError::check_range("max_spares", self.max_spares, 0..=MAX_WORKERS)?;
        let outside = Ring::new(self.queue_capacity)?;
        let chassis = Chassis::new("stealing", self.options)?;
        let settings = Settings {
            parallelism,
            max_threads: parallelism + self.max_spares,
            keep_alive: self.keep_alive,
            order: self.order,
            fences: self.fences.unwrap_or_else(Fences::fastest),
        };
        Ok(Pool(Owner::new(Shared::new(settings, outside, chassis))))
    }
}

impl Configure for Builder {
    fn options(&mut self) -> &mut Options {
        &mut self.options
    }
}
