//! The unit of work that executors queue and run.

mod layer;
mod raw;

use std::any::Any;
use std::fmt;
use std::ptr::NonNull;

pub(crate) use layer::Around;
use layer::{Layer, Layered};
use raw::RawTask;

use crate::handle::{self, Handle, HandleState, Status};
use crate::sync::Instant;

/// A task of your own type, which policies, hooks and `shutdown_now` can give back to you.
///
/// ```
/// use poollab_core::{Runnable, Task};
///
/// struct Email(&'static str);
///
/// impl Runnable for Email {
///     fn run(self) {
///         println!("sending to {}", self.0);
///     }
/// }
///
/// let task = Task::new(Email("ops")).with_priority(5);
/// assert_eq!(task.downcast::<Email>().unwrap().0, "ops");
/// ```
pub trait Runnable: Any + Send {
    /// Does the work.
    fn run(self)
    where
        Self: Sized;

    /// A name for people to read.
    fn label(&self) -> Option<&str> {
        None
    }

    /// In a priority queue, higher leaves first.
    fn priority(&self) -> i32 {
        0
    }

    /// When it may start, if it is a timer. A scheduled pool holds it until then.
    #[doc(alias = "Delayed")]
    fn due(&self) -> Option<Instant> {
        None
    }

    /// The status of the handle that this task resolves, if it has one.
    fn status(&self) -> Option<&Status> {
        None
    }
}

struct Closure<F>(F);

impl<F: FnOnce() + Send + 'static> Runnable for Closure<F> {
    #[inline]
    fn run(self) {
        self.0();
    }
}

/// Work that runs at most once. A closure of up to five words is stored without allocating.
///
/// Dropping a task without running it resolves its handle as [abandoned](HandleState::Abandoned).
#[doc(alias = "FutureTask")]
pub struct Task(RawTask);

impl<F: FnOnce() + Send + 'static> From<F> for Task {
    #[inline]
    fn from(closure: F) -> Self {
        Self::new(Closure(closure))
    }
}

impl Task {
    /// A task of your own type. For a closure, use [`Task::from`].
    #[inline]
    pub fn new(runnable: impl Runnable) -> Self {
        Self(RawTask::new(runnable))
    }

    /// A task, and a handle to its value or panic, in one allocation.
    ///
    /// This is the first half of `submit`. Use it to label the task, or to see its
    /// [`Admission`](crate::Admission):
    ///
    /// ```
    /// use poollab_core::{Admission, DirectExecutor, Task, prelude::*};
    ///
    /// let (task, answer) = Task::with_handle(|| 6 * 7);
    /// let admission = DirectExecutor.execute(task.with_label("answer"))?;
    /// assert_eq!((admission, answer.get()?), (Admission::RanOnCaller, 42));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn with_handle<T: Send + 'static>(
        body: impl FnOnce() -> T + Send + 'static,
    ) -> (Self, Handle<T>) {
        let (submitted, handle) = handle::submitted(body);
        (Self::new(submitted), handle)
    }

    /// Names the task.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        self.under(Layer::Label(label.into()))
    }

    /// Sets the priority. In a priority queue, higher leaves first. The default is 0.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        self.under(Layer::Priority(priority))
    }

    /// Has `around` run the task. Its label, priority, handle and type still show through.
    #[must_use]
    pub fn around(self, around: impl FnOnce(Self) + Send + 'static) -> Self {
        self.around_boxed(Box::new(around))
    }

    pub(crate) fn around_boxed(self, around: Around) -> Self {
        self.under(Layer::Around(around))
    }

    fn under(self, layer: Layer) -> Self {
        Self::new(Layered { layer, inner: self })
    }

    /// Undoes the latest `with_label`, `with_priority` or `around`.
    pub(crate) fn peel(self) -> Self {
        match self.0.downcast::<Layered>() {
            Ok(layered) => layered.inner,
            Err(raw) => Self(raw),
        }
    }

    /// Runs the task on the calling thread. A panic goes to its handle, or else to the caller.
    #[inline]
    pub fn run(self) {
        self.0.run();
    }

    /// [`run`](Self::run) without copying the task first. Its place is free once it has started.
    ///
    /// # Safety
    ///
    /// As for [`NonNull::read`]: `task` is valid, and is neither used nor dropped again.
    #[inline]
    pub(crate) unsafe fn run_in_place(task: NonNull<Self>) {
        // SAFETY: the caller's promise.
        unsafe { RawTask::run_in_place(&raw mut (*task.as_ptr()).0) }
    }

    /// The task's name, if it has one.
    pub fn label(&self) -> Option<&str> {
        self.0.view().label()
    }

    /// The task's priority.
    pub fn priority(&self) -> i32 {
        self.0.view().priority()
    }

    /// When the task may start, if it is a timer.
    pub fn due(&self) -> Option<Instant> {
        self.0.view().due()
    }

    /// Cancels the task's handle, if it has one, and drops the task.
    pub fn cancel(self) {
        self.status().map(Status::cancel_quietly);
    }

    /// The status of the task's handle, if it has one.
    pub fn status(&self) -> Option<&Status> {
        self.0.view().status()
    }

    /// Whether the task has a handle that was cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.status().map(Status::state) == Some(HandleState::Cancelled)
    }

    /// Borrows the value that the task was made from, if it is an `R`.
    pub fn downcast_ref<R: Runnable>(&self) -> Option<&R> {
        let any: &dyn Any = self.0.view();
        match any.downcast_ref::<Layered>() {
            Some(layered) => layered.inner.downcast_ref(),
            None => any.downcast_ref(),
        }
    }

    /// Gives back the value that the task was made from.
    ///
    /// # Errors
    ///
    /// The task, unchanged, if that is not an `R`.
    pub fn downcast<R: Runnable>(self) -> Result<R, Self> {
        if self.downcast_ref::<R>().is_none() {
            return Err(self);
        }
        self.0.downcast().or_else(|raw| Self(raw).peel().downcast())
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("label", &self.label())
            .field("priority", &self.priority())
            .field("status", &self.status())
            .finish()
    }
}
