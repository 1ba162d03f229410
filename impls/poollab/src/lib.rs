//! Thread pools modelled on `java.util.concurrent`.
//!
//! ```
//! use poollab::prelude::*;
//! use std::time::Duration;
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let pool = poollab::ctl::Pool::builder().core(2).max(4).name("orders").build()?;
//!     pool.execute(|| println!("no result, no handle"))?;
//!     let answer = pool.submit(|| 6 * 7)?;
//!     assert_eq!(answer.get()?, 42);
//!     pool.shutdown();
//!     assert!(pool.await_termination(Duration::from_secs(5))?);
//!     Ok(())
//! }
//! ```
//!
//! | For | Use | In Java |
//! | --- | --- | --- |
//! | Workers and a queue, sized by you | [`ctl::Pool`] | `ThreadPoolExecutor` |
//! | The same, from the simplest code | [`condvar::Pool`] | |
//! | Tasks that mostly wait | [`per_task::Pool`] | `newVirtualThreadPerTaskExecutor` |
//! | Many small tasks, and fork/join | [`stealing::Pool`] | `ForkJoinPool` |
//! | Delayed and periodic tasks | [`ctl::ScheduledPool`] | `ScheduledThreadPoolExecutor` |
//! | Work that depends on other work | [`completable::Stage`] | `CompletableFuture` |
//! | The usual shapes, in one call | [`presets`] | `Executors` |
//!
//! Every pool is used through [`ExecutorExt`] and [`ExecutorService`], and built through
//! [`Configure`]. The [`prelude`] brings them into scope.

#![forbid(unsafe_code)]

pub mod presets;

#[doc(inline)]
pub use poollab_completable as completable;
#[doc(inline)]
pub use poollab_condvar as condvar;
pub use poollab_core::*;
#[doc(inline)]
pub use poollab_ctl as ctl;
#[doc(inline)]
pub use poollab_per_task as per_task;
#[doc(inline)]
pub use poollab_stealing as stealing;
