//! `CompletableFuture` for any poollab executor: say what happens to a value once it is there.
//!
//! ```
//! use poollab_completable::supply_async;
//! use std::time::Duration;
//!
//! let price = supply_async(|| Ok("120".parse::<u32>()?))?;
//! let discount = supply_async(|| Ok("a fifth".parse::<u32>()?))?.exceptionally(|_| Ok(0));
//! let total = price
//!     .then_combine(discount, |price, discount| Ok(price - discount))
//!     .then_apply(|total| Ok(format!("{total} euros")))
//!     .or_timeout(Duration::from_secs(60));
//! assert_eq!(total.join()?, "120 euros");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - Start a [`Stage`] with [`supply_async`], [`run_async`] or [`Stage::pending`]. A call that
//!   ends in `_on` takes the executor to use. The others use the common work-stealing pool.
//! - Bodies and callbacks are [`Fallible`], so `?` works in them with any error. An `Err` or a
//!   panic becomes a [`Failure`], which skips callbacks until one handles it.
//! - Chaining moves the value. [`Stage::shared`] gives it to several dependents.
//! - No stage is left hanging: if nothing could complete it any more, it fails as
//!   [abandoned](Failure::Abandoned).
//!
//! A chain of any length completes, and is dropped, on a small stack. That includes callbacks that
//! complete other stages: once those nest 16 deep on one thread, the next level's callbacks run
//! when the current one returns or waits for a stage, and not inside its call.

#![forbid(unsafe_code)]

mod agenda;
mod cell;
mod chain;
mod combine;
mod common;
mod completer;
mod failure;
mod on_executor;
mod shared;
mod stage;
mod timer;
mod value;

pub use combine::{all_of, any_of};
pub use common::{run_async, supply_async};
pub use completer::{Canceller, Completer};
pub use failure::{BoxError, Failure, Fallible, GetStageError};
pub use on_executor::{run_async_on, supply_async_on};
pub use shared::Shared;
pub use stage::{Stage, StageFuture, StageState};
pub use timer::Timer;
