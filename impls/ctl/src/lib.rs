//! A port of Java's `ThreadPoolExecutor`, down to the locks that it stands on.
//!
//! - [`Pool`] is the executor. Its calls come from the traits in [`poollab_core::prelude`].
//! - [`ScheduledPool`] is built on it, and runs tasks later or repeatedly.
//! - [`queue`] has the queues that it can use, and the trait for one of your own.
//! - [`locks`] has the queued synchronizer, with its lock and condition.
//! - [`word`] has the packed word that the crate is named after.
//!
//! The algorithms are those of Doug Lea and the JSR-166 expert group. To read the port beside
//! Java's source, start at `src/executor/mod.rs`.

mod builder;
mod executor;
pub mod locks;
mod pool;
pub mod queue;
pub mod scheduled;
pub mod word;

pub use builder::{Builder, Queue};
pub use locks::Fairness;
pub use pool::Pool;
pub use scheduled::ScheduledPool;
