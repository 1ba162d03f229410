//! The two ways to resolve a handle: a submitted closure, and a promise that is run by hand.

use std::fmt;
use std::ops::ControlFlow;

use super::shared::Producer;
use super::{Handle, Status};
use crate::Runnable;

/// The task that `submit` queues.
struct Submitted<T, F>(Producer<T, F>);

#[inline]
pub(crate) fn submitted<T: Send + 'static>(
    body: impl FnOnce() -> T + Send + 'static,
) -> (impl Runnable, Handle<T>) {
    let (producer, handle) = Producer::new(Some(body));
    (Submitted(producer), handle)
}

impl<T: Send + 'static, F: FnOnce() -> T + Send + 'static> Runnable for Submitted<T, F> {
    #[inline]
    fn run(mut self) {
        if let Some(body) = self.0.take_body() {
            _ = self.0.run(|| ControlFlow::Break(body()));
        }
    }

    fn status(&self) -> Option<&Status> {
        Some(self.0.status())
    }
}

/// The producing end of a [`Handle`], for a task that runs more than once or that borrows.
///
/// Dropping it while the handle is pending abandons the handle.
pub struct Promise<T>(Producer<T, ()>);

impl<T: Send + 'static> Promise<T> {
    /// A promise and its handle.
    pub fn new() -> (Self, Handle<T>) {
        let (producer, handle) = Producer::new(None);
        (Self(producer), handle)
    }
}

impl<T> Promise<T> {
    /// Resolves the handle with the value or panic of `body`, unless it is cancelled.
    pub fn run(self, body: impl FnOnce() -> T) {
        self.run_step(|| ControlFlow::Break(body()));
    }

    /// Like [`run`](Self::run), but if `step` continues and nobody has cancelled, the handle stays
    /// pending and the promise comes back.
    #[doc(alias = "runAndReset")]
    pub fn run_step(mut self, step: impl FnOnce() -> ControlFlow<T>) -> Option<Self> {
        self.0.run(step).is_continue().then_some(self)
    }

    /// The status of the handle.
    pub fn status(&self) -> &Status {
        self.0.status()
    }
}

impl<T> fmt::Debug for Promise<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Promise").field(self.status()).finish()
    }
}
