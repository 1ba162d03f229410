//! A cell whose accesses loom can check for data races.

#[cfg(poollab_loom)]
use loom::cell;
#[cfg(not(poollab_loom))]
use std::cell;

use super::backend::trace;

/// `std`'s cell with loom's interface, which marks where each access begins and ends.
#[derive(Debug, Default)]
pub struct UnsafeCell<T: ?Sized>(cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    /// Wraps `value`.
    pub fn new(value: T) -> Self {
        Self(cell::UnsafeCell::new(value))
    }

    /// Unwraps the value.
    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }
}

impl<T: ?Sized> UnsafeCell<T> {
    /// Lends a pointer for reading.
    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        trace!(ReadCell);
        cfg_select! {
            poollab_loom => self.0.with(read),
            _ => read(self.0.get()),
        }
    }

    /// Lends a pointer for writing.
    #[inline]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        trace!(WriteCell);
        cfg_select! {
            poollab_loom => self.0.with_mut(write),
            _ => write(self.0.get()),
        }
    }
}
