//! A mutex without poisoning.

use std::ops::{Deref, DerefMut};
use std::sync::PoisonError;

use super::backend::{self, trace};

/// A lock for short critical sections. Waiting for it cannot be interrupted.
///
/// It does not poison: pools outlive their users' panics.
#[derive(Debug, Default)]
pub struct Mutex<T>(backend::Mutex<T>);

impl<T> Mutex<T> {
    /// Guards `value`.
    pub fn new(value: T) -> Self {
        Self(backend::Mutex::new(value))
    }

    /// Waits for the lock.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        let held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        trace!(Lock);
        MutexGuard { held, mutex: self }
    }

    /// Reaches the value without locking, since nobody else can.
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Unwraps the value.
    pub fn into_inner(self) -> T {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Holds a [`Mutex`] until it is dropped.
#[derive(Debug)]
pub struct MutexGuard<'a, T> {
    pub(super) held: backend::MutexGuard<'a, T>,
    pub(super) mutex: &'a Mutex<T>,
}

impl<T> MutexGuard<'_, T> {
    /// Blocks the OS thread on `condvar`, unseen by clocks and interrupts.
    pub(super) fn block_on(
        self,
        condvar: &backend::Condvar,
        limit: Option<std::time::Duration>,
    ) -> Self {
        let Self { held, mutex } = self;
        let held = match limit {
            None => condvar.wait(held).unwrap_or_else(PoisonError::into_inner),
            Some(limit) => {
                let waited = condvar.wait_timeout(held, limit);
                waited.unwrap_or_else(PoisonError::into_inner).0
            }
        };
        Self { held, mutex }
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.held
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.held
    }
}
