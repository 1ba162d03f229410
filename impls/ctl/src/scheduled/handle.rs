//! Handles whose `cancel` also takes the timer out of the queue.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use poollab_core::{GetError, Handle, HandleFuture, HandleState};

use super::Timetable;

/// A [`Handle`] to a task that is scheduled to run once. It can also be `.await`ed.
///
/// Dropping it never cancels the task.
#[doc(alias = "ScheduledFuture")]
pub struct ScheduledHandle<T> {
    handle: Handle<T>,
    timetable: Arc<Timetable>,
}

impl<T> ScheduledHandle<T> {
    #[inline]
    pub(super) fn new(handle: Handle<T>, timetable: &Arc<Timetable>) -> Self {
        let timetable = Arc::clone(timetable);
        Self { handle, timetable }
    }

    /// Waits for the task and takes its value.
    ///
    /// # Errors
    ///
    /// As [`Handle::get`].
    pub fn get(&self) -> Result<T, GetError> {
        self.handle.get()
    }

    /// [`get`](Self::get) with a time limit.
    ///
    /// # Errors
    ///
    /// As [`Handle::get_timeout`].
    pub fn get_timeout(&self, limit: Duration) -> Result<T, GetError> {
        self.handle.get_timeout(limit)
    }

    /// What [`get`](Self::get) would give, or `None` if it would wait.
    pub fn try_get(&self) -> Option<Result<T, GetError>> {
        self.handle.try_get()
    }

    /// As [`Handle::cancel`]. A task that has not started leaves the queue, and is dropped here.
    #[inline]
    pub fn cancel(&self) -> bool {
        self.leave_queue_if(self.handle.cancel())
    }

    /// [`cancel`](Self::cancel), and interrupt the task if it is running.
    pub fn cancel_and_interrupt(&self) -> bool {
        self.leave_queue_if(self.handle.cancel_and_interrupt())
    }

    /// How long until the task is due, or `None` if it is not waiting in the queue.
    #[doc(alias = "getDelay")]
    pub fn delay(&self) -> Option<Duration> {
        self.timetable.delay_of(self.handle.as_ref())
    }

    /// Where the task stands.
    pub fn state(&self) -> HandleState {
        self.handle.state()
    }

    /// Whether the handle is resolved, in any way.
    pub fn is_done(&self) -> bool {
        self.handle.is_done()
    }

    /// Calls `listener` once: on the thread that resolves the handle, or now if that is past.
    pub fn when_done(&self, listener: impl FnOnce() + Send + 'static) {
        self.handle.when_done(listener);
    }

    #[inline]
    fn leave_queue_if(&self, was_cancelled: bool) -> bool {
        if was_cancelled {
            self.timetable.remove_cancelled(self.handle.as_ref());
        }
        was_cancelled
    }
}

impl<T> IntoFuture for ScheduledHandle<T> {
    type Output = Result<T, GetError>;
    type IntoFuture = HandleFuture<T>;

    fn into_future(self) -> HandleFuture<T> {
        self.handle.into_future()
    }
}

impl<T> Clone for ScheduledHandle<T> {
    fn clone(&self) -> Self {
        Self::new(self.handle.clone(), &self.timetable)
    }
}

impl<T> fmt::Debug for ScheduledHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ScheduledHandle")
            .field(&self.state())
            .finish()
    }
}

/// Why the wait for a periodic task ended. A series never succeeds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SeriesError<E> {
    /// A run returned this error.
    #[error("a run of the periodic task failed: {0}")]
    Failed(E),
    /// A run panicked, the series was cancelled, or the wait itself was cut short.
    #[error(transparent)]
    Get(#[from] GetError),
}

/// A handle to a periodic task whose runs can fail with an `E`. Its end can also be `.await`ed.
///
/// Dropping it never cancels the series.
#[doc(alias = "ScheduledFuture")]
pub struct PeriodicHandle<E>(ScheduledHandle<E>);

impl<E> PeriodicHandle<E> {
    pub(super) fn new(handle: ScheduledHandle<E>) -> Self {
        Self(handle)
    }

    /// Waits for the series to end.
    ///
    /// # Errors
    ///
    /// Always: what ended the series, or the wait.
    pub fn get(&self) -> Result<Infallible, SeriesError<E>> {
        Err(SeriesError::Failed(self.0.get()?))
    }

    /// [`get`](Self::get) with a time limit. A zero limit only looks.
    ///
    /// # Errors
    ///
    /// Always: what ended the series, or the wait.
    pub fn get_timeout(&self, limit: Duration) -> Result<Infallible, SeriesError<E>> {
        Err(SeriesError::Failed(self.0.get_timeout(limit)?))
    }

    /// Ends the series. A run in progress finishes. Returns `false` if it had ended already.
    pub fn cancel(&self) -> bool {
        self.0.cancel()
    }

    /// [`cancel`](Self::cancel), and interrupt a run that is in progress.
    pub fn cancel_and_interrupt(&self) -> bool {
        self.0.cancel_and_interrupt()
    }

    /// How long until the next run is due, or `None` during a run and after the last.
    #[doc(alias = "getDelay")]
    pub fn delay(&self) -> Option<Duration> {
        self.0.delay()
    }

    /// Whether the series has ended.
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    /// Calls `listener` once: on the thread that ends the series, or now if that is past.
    pub fn when_done(&self, listener: impl FnOnce() + Send + 'static) {
        self.0.when_done(listener);
    }
}

/// What `periodic_handle.await` polls. Dropping it does not cancel the series.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct SeriesFuture<E>(HandleFuture<E>);

impl<E> IntoFuture for PeriodicHandle<E> {
    type Output = Result<Infallible, SeriesError<E>>;
    type IntoFuture = SeriesFuture<E>;

    fn into_future(self) -> SeriesFuture<E> {
        SeriesFuture(self.0.into_future())
    }
}

impl<E> Future for SeriesFuture<E> {
    type Output = Result<Infallible, SeriesError<E>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let ended = Pin::new(&mut self.0).poll(context);
        ended.map(|ended| Err(SeriesError::Failed(ended?)))
    }
}

impl<E> Clone for PeriodicHandle<E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<E> fmt::Debug for PeriodicHandle<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PeriodicHandle")
            .field("is_done", &self.is_done())
            .finish()
    }
}
