//! The calls that name no executor, and so use the common pool.

use poollab_core::Rejected;
use poollab_stealing::common;

use crate::{Failure, Fallible, Stage, run_async_on, supply_async_on};

/// [`supply_async_on`] the common pool.
///
/// That pool has a worker for each core but one, so give work that blocks an executor of its own.
///
/// # Errors
///
/// If the pool cannot start a thread, or the caller is interrupted while it waits for room.
#[doc(alias = "supplyAsync")]
pub fn supply_async<T: Send + 'static>(
    body: impl FnOnce() -> Fallible<T> + Send + 'static,
) -> Result<Stage<T>, Rejected> {
    supply_async_on(common(), body)
}

/// [`run_async_on`] the common pool.
///
/// # Errors
///
/// If the pool cannot start a thread, or the caller is interrupted while it waits for room.
#[doc(alias = "runAsync")]
pub fn run_async(
    body: impl FnOnce() -> Fallible<()> + Send + 'static,
) -> Result<Stage<()>, Rejected> {
    run_async_on(common(), body)
}

/// The async callbacks, on the common pool.
impl<T: Send + 'static> Stage<T> {
    /// [`then_apply_async_on`](Self::then_apply_async_on) the common pool.
    #[doc(alias = "thenApplyAsync")]
    pub fn then_apply_async<U: Send + 'static>(
        self,
        apply: impl FnOnce(T) -> Fallible<U> + Send + 'static,
    ) -> Stage<U> {
        self.then_apply_async_on(common(), apply)
    }

    /// [`then_accept_async_on`](Self::then_accept_async_on) the common pool.
    #[doc(alias = "thenAcceptAsync")]
    pub fn then_accept_async(
        self,
        accept: impl FnOnce(T) -> Fallible<()> + Send + 'static,
    ) -> Stage<()> {
        self.then_accept_async_on(common(), accept)
    }

    /// [`then_run_async_on`](Self::then_run_async_on) the common pool.
    #[doc(alias = "thenRunAsync")]
    pub fn then_run_async(self, run: impl FnOnce() -> Fallible<()> + Send + 'static) -> Stage<()> {
        self.then_run_async_on(common(), run)
    }

    /// [`handle_async_on`](Self::handle_async_on) the common pool.
    #[doc(alias = "handleAsync")]
    pub fn handle_async<U: Send + 'static>(
        self,
        handle: impl FnOnce(Result<T, Failure>) -> Fallible<U> + Send + 'static,
    ) -> Stage<U> {
        self.handle_async_on(common(), handle)
    }
}
