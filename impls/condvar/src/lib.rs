//! `ThreadPoolExecutor`'s behaviour from one mutex and two condition variables.
//!
//! Everything that the pool knows is behind the one mutex, so each decision is a plain `if` that
//! no other thread can get in the middle of. Read `state.rs` for the decisions, `engine.rs` for
//! what submitters do, and `worker.rs` for what workers do.
//!
//! ```
//! use poollab_condvar::Pool;
//! use poollab_core::prelude::*;
//!
//! let pool = Pool::builder().core(2).max(4).capacity(100).build()?;
//! let answer = pool.submit(|| 6 * 7)?;
//! assert_eq!(answer.get()?, 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod engine;
mod pool;
mod queue;
mod state;
mod worker;

pub use pool::{Builder, Pool};
pub use queue::Order;
