//! One [contract] for thread pools, and a suite that checks any pool against it.
//!
//! A pool becomes a [`Subject`] through an [`Adapter`] and a list of its
//! [capabilities](Capability). Each clause then gives a [`Cell`]: pass, fail or unsupported.
//! [`conformance_tests!`] makes each cell a test.
//!
//! ```
//! use poollab_conformance::{Adapter, Admission, Rejected, Subject, Task, Verdict, contract};
//!
//! struct Spawner;
//!
//! impl Adapter for Spawner {
//!     fn execute(&self, task: Task) -> Result<Admission, Rejected> {
//!         std::thread::spawn(|| task.run());
//!         Ok(Admission::Accepted)
//!     }
//! }
//!
//! let subject = Subject::new("spawner", &[], |_setup| Ok(Spawner));
//! let verdict = |id| subject.check(contract::clause(id).unwrap()).verdict;
//! assert_eq!(verdict("SAFE-05"), Verdict::Fail); // Dropping it does not wait for its tasks.
//! assert_eq!(verdict("STATE-04"), Verdict::Unsupported); // It has no shutdown.
//! ```

#![forbid(unsafe_code)]

mod adapter;
mod capability;
mod cases;
mod cell;
pub mod contract;
mod kit;
mod ours;
mod setup;
mod subject;
mod suite;
mod testing;
mod verdicts;

pub use adapter::{Adapter, Body, Elastic, Pending, PoolError, Service, rejection};
pub use capability::{Capability, Counter};
pub use cases::checked_clauses;
pub use cell::{Cell, Verdict};
pub use ours::subjects;
#[doc(no_inline)]
pub use poollab_core::sync::Interrupted;
#[doc(no_inline)]
pub use poollab_core::{Admission, Capacity, Panic, Reason, Rejected, Resize, RunState, Task};
pub use setup::{Order, Setup};
pub use subject::{Failure, Run, Subject};
pub use suite::Suite;
#[doc(hidden)]
pub use testing::test_main;
