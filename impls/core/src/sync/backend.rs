//! Picks the primitives that the rest of the facade is built from.

// ANCHOR: backend
#[cfg(poollab_loom)]
pub(super) use {super::checked_atomic as atomic, loom as chosen};
#[cfg(poollab_shuttle)]
pub(super) use {super::checked_atomic as atomic, shuttle as chosen};
#[cfg(not(any(poollab_loom, poollab_shuttle)))]
pub(super) use {std as chosen, std::sync::atomic};

pub(super) use chosen::sync::{Condvar, Mutex, MutexGuard};
pub(super) use chosen::thread;
pub use chosen::thread_local;
// ANCHOR_END: backend

/// Reports an `Operation` to a model checker's observer. An ordinary build has nothing here.
macro_rules! trace {
    ($($operation:tt)+) => {
        #[cfg(any(poollab_loom, poollab_shuttle))]
        $crate::sync::trace::report(|| $crate::sync::trace::Operation::$($operation)+);
    };
}

pub(super) use trace;
