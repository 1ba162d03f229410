//! How one thread learns that a fork has ended.
//!
//! **I1.** The word is null, `SET`, or a leaked box that belongs to whoever swaps it out.

use std::ptr;

use poollab_core::sync::VolatilePtr;
use poollab_core::sync::thread::{self, Thread};

const SET: *mut Thread = ptr::without_provenance_mut(1);

/// A flag that is set once and has one waiter. Most forks are never stolen, so it is one word.
#[derive(Default)]
pub(crate) struct Latch(VolatilePtr<Thread>);

impl Latch {
    #[inline]
    pub(crate) fn is_set(&self) -> bool {
        self.0.load() == SET
    }

    /// The waiter may free the latch, and all that is around it, as soon as this has begun.
    pub(super) fn set(&self) {
        let waiter = self.0.swap(SET);
        if !waiter.is_null() && waiter != SET {
            // SAFETY: I1.
            unsafe { Box::from_raw(waiter) }.unpark();
        }
    }

    /// Look at [`is_set`](Self::is_set) again between this and parking.
    pub(crate) fn unpark_caller_when_set(&self) {
        let caller = Box::into_raw(Box::new(thread::current()));
        if self.0.compare_exchange(ptr::null_mut(), caller).is_err() {
            // SAFETY: nobody else has seen it.
            drop(unsafe { Box::from_raw(caller) });
        }
    }
}
