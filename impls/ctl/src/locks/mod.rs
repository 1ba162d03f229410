//! The queued synchronizer, and the lock and condition that are built on it.
//!
//! The design is that of `java.util.concurrent.locks`, by Doug Lea and the JSR-166 expert group.
//! The pool's main lock, each worker's lock and the locking queues all use it.

mod aqs;
mod condition;
mod link;
mod reentrant;

pub use aqs::{Aqs, Synchronizer};
pub use condition::Condition;
pub use reentrant::{Fairness, ReentrantLock, ReentrantLockGuard};
