//! A work-stealing executor with fork/join, modelled on Doug Lea's `ForkJoinPool`.
//!
//! Tasks from outside wait in one bounded queue. What a running task submits or forks goes on its
//! own worker's [`deque`], where it costs no contention, and a worker with nothing to do steals it.
//!
//! ```
//! use poollab_core::prelude::*;
//! use poollab_stealing::{Pool, join};
//!
//! fn fibonacci(n: u64) -> u64 {
//!     if n < 2 {
//!         return n;
//!     }
//!     let (a, b) = join(|| fibonacci(n - 1), || fibonacci(n - 2));
//!     a + b
//! }
//!
//! let pool = Pool::builder().parallelism(2).build()?;
//! assert_eq!(pool.submit(|| fibonacci(20))?.get()?, 6765);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | | a task | a fork |
//! | --- | --- | --- |
//! | comes from | `execute`, `submit` | [`join`], [`scope`], [`parallel`] |
//! | may borrow | no | yes |
//! | can be rejected, or returned by `shutdown_now` | yes | no |
//! | passes the hooks and counts in the statistics | yes | no |
//! | its panic goes to | its handle, or the pool's handler | whoever joins it |

mod blocking;
mod builder;
mod common;
pub mod deque;
mod engine;
mod fork;
pub mod parallel;
mod pool;
mod worker;

pub use blocking::{NoSpare, managed_block};
pub use builder::{Builder, Order};
pub use common::{CommonPool, common};
pub use fork::{ForkHandle, Scope, join, scope};
pub use pool::Pool;
