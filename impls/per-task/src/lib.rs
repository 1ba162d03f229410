//! An executor that starts one thread for each task, and has no queue.
//!
//! It stands in for Java's virtual-thread executor: any number of tasks, up to its limit, can
//! block or wait for one another. Its threads are the system's, so each costs tens of
//! microseconds to start, and the limit is real.
//!
//! ```
//! use poollab_core::prelude::*;
//! use poollab_per_task::Pool;
//! use std::sync::{Arc, Barrier};
//!
//! // On a pool of fewer than 100 workers these tasks would wait for ever.
//! let pool = Pool::builder().build()?;
//! let everyone = Arc::new(Barrier::new(100));
//! for _ in 0..100 {
//!     let everyone = Arc::clone(&everyone);
//!     pool.execute(move || _ = everyone.wait())?;
//! }
//! pool.close();
//! assert_eq!(pool.stats().completed, 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod engine;

use poollab_core::kit::{Chassis, Options, Owner};
use poollab_core::{BuildError, Configure, DEFAULT_THREAD_LIMIT, InvalidSizes};

use engine::Shared;

/// Runs each task on a new thread. Dropping it waits for its tasks.
#[doc(
    alias = "ThreadPerTaskExecutor",
    alias = "newVirtualThreadPerTaskExecutor"
)]
#[derive(Debug)]
pub struct Pool(Owner<Shared>);

impl Pool {
    /// Starts from the defaults: up to 12,000 tasks at once.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

poollab_core::executor_service!(Pool, 0);

/// Settings for a [`Pool`]. Most of its calls come from [`Configure`].
#[derive(Debug, Default)]
#[must_use = "a builder does nothing until it is built"]
pub struct Builder {
    options: Options,
    max: Option<usize>,
}

impl Builder {
    /// Sets how many tasks can run at once. The pool is saturated when that many do.
    ///
    /// The default is [`DEFAULT_THREAD_LIMIT`], which says why to take care in raising it.
    pub fn max(mut self, threads: usize) -> Self {
        self.max = Some(threads);
        self
    }

    /// Builds the pool.
    ///
    /// # Errors
    ///
    /// If max is zero, or the name cannot be given to a thread.
    pub fn build(self) -> Result<Pool, BuildError> {
        let max = self.max.unwrap_or(DEFAULT_THREAD_LIMIT);
        if max == 0 {
            return Err(InvalidSizes::ZeroMax.into());
        }
        let chassis = Chassis::new("per-task", self.options)?;
        Ok(Pool(Owner::new(Shared::new(max, chassis))))
    }
}

impl Configure for Builder {
    fn options(&mut self) -> &mut Options {
        &mut self.options
    }
}
