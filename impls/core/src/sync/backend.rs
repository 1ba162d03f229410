//! Picks the primitives that the rest of the facade is built from.

#[cfg(poollab_loom)]
use loom as chosen;
#[cfg(poollab_shuttle)]
use shuttle as chosen;
#[cfg(not(any(poollab_loom, poollab_shuttle)))]
use std as chosen;

pub(super) use chosen::sync::{Condvar, Mutex, MutexGuard, atomic};
pub(super) use chosen::thread;
pub use chosen::thread_local;

#[cfg(poollab_loom)]
pub use loom::cell::UnsafeCell;

/// `std`'s cell with loom's interface, which marks where each access begins and ends.
#[cfg(not(poollab_loom))]
#[derive(Debug, Default)]
pub struct UnsafeCell<T: ?Sized>(std::cell::UnsafeCell<T>);

#[cfg(not(poollab_loom))]
impl<T> UnsafeCell<T> {
    /// Wraps `value`.
    pub fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    /// Unwraps the value.
    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }
}

#[cfg(not(poollab_loom))]
impl<T: ?Sized> UnsafeCell<T> {
    /// Lends a pointer for reading.
    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    /// Lends a pointer for writing.
    #[inline]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}
