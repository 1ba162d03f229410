//! The sync facade: every atomic, lock, park, spawn and clock reading that a pool makes.
//!
//! An ordinary build maps it onto `std`. With `--cfg poollab_loom` or `--cfg poollab_shuttle` it
//! maps onto a model checker, which then explores the very code that users run.
//!
//! It adds two things that `std` lacks: [interrupts](thread::Thread::interrupt), and a
//! [`ManualClock`] that knows when all of its threads are parked.
//!
//! The checkers run all threads on one OS thread, so code on the facade keeps three rules: no
//! synchronisation in a `static`, no lock held inside [`Panic::catch`](crate::Panic::catch), and
//! no waiting in a bare loop. `Arc` is `std`'s.

mod backend;
mod backoff;
mod cell;
#[cfg(any(poollab_loom, poollab_shuttle))]
mod checked_atomic;
mod clock;
mod condvar;
mod crowding;
mod mutex;
mod parker;
pub mod thread;
mod time;
#[cfg(any(poollab_loom, poollab_shuttle))]
pub mod trace;
mod volatile;
mod wait_list;

pub use backend::thread_local;
pub use backoff::Backoff;
pub use cell::UnsafeCell;
pub use clock::{Clock, ManualClock, Unsettled};
pub use condvar::Condvar;
pub use mutex::{Mutex, MutexGuard};
pub use time::{Deadline, Instant};
pub use volatile::{
    VolatileBool, VolatileI32, VolatilePtr, VolatileU8, VolatileU32, VolatileU64, VolatileUsize,
};
pub use wait_list::{Interrupted, WaitError, WaitList};

/// Atomics with explicit orderings, for the few places where a volatile costs too much.
pub mod atomic {
    pub use super::backend::atomic::{
        AtomicBool, AtomicI32, AtomicIsize, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, AtomicUsize,
        Ordering, fence,
    };
}

/// Whether this build runs under loom or shuttle.
pub const MODEL_CHECKED: bool = cfg!(any(poollab_loom, poollab_shuttle));
