//! The usual shapes of pool, as Java's `Executors` has them.
//!
//! Each of Java's has no bound on its queue or on its threads, and does not say so. Here the bound
//! is an argument, and to have none you write [`Capacity::Unbounded`]. Each preset gives a builder,
//! so that it can still be named or given a policy.
//!
//! ```
//! use poollab::{Policy, prelude::*, presets};
//!
//! let pool = presets::fixed(4, 1000).name("orders").policy(Policy::CallerRuns).build()?;
//! assert_eq!(pool.stats().limits.to_string(), "core 4, max 4, queue capacity 1000");
//! # Ok::<(), poollab::BuildError>(())
//! ```

#![doc(alias = "Executors")]

use crate::{Capacity, ConfigureSizes, ctl, stealing};

/// Always `workers` workers, with room for `queue` tasks to wait.
#[doc(alias = "newFixedThreadPool")]
pub fn fixed(workers: usize, queue: impl Into<Capacity>) -> ctl::Builder {
    let pool = ctl::Pool::builder().core(workers).max(workers);
    pool.queue_capacity(queue)
}

/// One worker, so that tasks run one at a time and in order, with room for `queue` to wait.
#[doc(alias = "newSingleThreadExecutor")]
pub fn single(queue: impl Into<Capacity>) -> ctl::Builder {
    fixed(1, queue)
}

/// No queue: a task goes to an idle worker or else to a new one, up to `max_workers`. A worker
/// that has been idle for a minute ends.
#[doc(alias = "newCachedThreadPool")]
pub fn cached(max_workers: usize) -> ctl::Builder {
    let pool = ctl::Pool::builder().core(0).max(max_workers);
    pool.queue_capacity(0)
}

/// `workers` workers for delayed and periodic tasks, with room for `timers` to be pending.
#[doc(
    alias = "newScheduledThreadPool",
    alias = "newSingleThreadScheduledExecutor"
)]
pub fn scheduled(workers: usize, timers: impl Into<Capacity>) -> ctl::scheduled::Builder {
    let pool = ctl::ScheduledPool::builder().core(workers);
    pool.queue_capacity(timers)
}

/// `parallelism` workers that steal from one another, with room for `queue` tasks from outside the
/// pool. As in Java's, a worker runs what its tasks submit in the order of submission.
#[doc(alias = "newWorkStealingPool")]
pub fn work_stealing(parallelism: usize, queue: usize) -> stealing::Builder {
    let pool = stealing::Pool::builder().order(stealing::Order::Fifo);
    pool.parallelism(parallelism).queue_capacity(queue)
}
