//! Awaiting a handle from any async runtime.

use std::pin::Pin;
use std::task::{Context, Poll};

use super::status::ListenerKey;
use super::{GetError, Handle};

/// What `handle.await` polls. Dropping it does not cancel the task.
#[must_use = "a future does nothing until it is awaited"]
pub struct HandleFuture<T> {
    handle: Handle<T>,
    listening: Option<ListenerKey>,
}

impl<T> IntoFuture for Handle<T> {
    type Output = Result<T, GetError>;
    type IntoFuture = HandleFuture<T>;

    fn into_future(self) -> HandleFuture<T> {
        HandleFuture {
            handle: self,
            listening: None,
        }
    }
}

impl<T> HandleFuture<T> {
    fn stop_listening(&mut self) {
        if let Some(key) = self.listening.take() {
            self.handle.0.status.unlisten(key);
        }
    }
}

impl<T> Future for HandleFuture<T> {
    type Output = Result<T, GetError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        // Only the latest waker counts.
        self.stop_listening();
        if !self.handle.is_done() {
            let waker = context.waker().clone();
            self.listening = self.handle.0.status.listen(Box::new(|| waker.wake())).ok();
        }
        self.handle.try_get().map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T> Drop for HandleFuture<T> {
    fn drop(&mut self) {
        self.stop_listening();
    }
}

impl<T> std::fmt::Debug for HandleFuture<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("HandleFuture").field(&self.handle).finish()
    }
}
