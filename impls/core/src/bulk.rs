//! `invoke_all` and `invoke_any`, for any executor.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use crate::kit::helper;
use crate::sync::{Deadline, Mutex, WaitError, WaitList};
use crate::{Executor, GetError, Handle, Reason, Rejected, Runnable, Status, Task, handle};

/// Why `invoke_all` gave up. Its tasks are cancelled.
#[derive(Debug, thiserror::Error)]
pub enum InvokeAllError {
    /// One of the tasks was rejected.
    #[error(transparent)]
    Rejected(#[from] Rejected),
    /// The caller was interrupted.
    #[error("the thread was interrupted while it waited for the tasks")]
    Interrupted,
}

/// Why `invoke_any` has no value. Its tasks are cancelled.
#[derive(Debug, thiserror::Error)]
pub enum InvokeAnyError<E> {
    /// It was given nothing to run.
    #[error("invoke_any needs at least one task")]
    NoTasks,
    /// Every task failed, and the last returned this error.
    #[error("every task failed; the last error was: {0}")]
    Failed(E),
    /// Every task failed, and the last panicked or was abandoned.
    #[error("every task failed; last of all, {0}")]
    NoResult(GetError),
    /// One of the tasks was rejected.
    #[error(transparent)]
    Rejected(Rejected),
    /// The time limit passed.
    #[error("the time limit passed before any task succeeded")]
    TimedOut,
    /// The caller was interrupted.
    #[error("the thread was interrupted while it waited for the tasks")]
    Interrupted,
}

impl<E> From<WaitError> for InvokeAnyError<E> {
    fn from(error: WaitError) -> Self {
        match error {
            WaitError::TimedOut => Self::TimedOut,
            WaitError::Interrupted => Self::Interrupted,
        }
    }
}

/// The handles of a bulk call, which cancels them however it ends.
struct Batch<T>(Vec<Handle<T>>);

impl<T> Batch<T> {
    fn cancel(&self) {
        // Last first, or a worker freed by one interrupt would start the next task.
        for handle in self.0.iter().rev() {
            handle.cancel_and_interrupt();
        }
    }
}

impl<T> Drop for Batch<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// Whether a submitter that waited for room ran out of time.
fn ran_out_of_time(rejected: &Rejected, deadline: Deadline) -> bool {
    matches!(rejected.reason(), Reason::Saturated | Reason::NoThread(_)) && deadline.has_passed()
}

pub(crate) fn invoke_all<T: Send + 'static>(
    executor: &(impl Executor + ?Sized),
    bodies: impl IntoIterator<Item = impl FnOnce() -> T + Send + 'static>,
    deadline: Deadline,
) -> Result<Vec<Handle<T>>, InvokeAllError> {
    let bodies = bodies.into_iter();
    let mut batch = Batch(Vec::with_capacity(bodies.size_hint().0));
    for body in bodies {
        let (task, handle) = Task::with_handle(body);
        // A task that is left out is cancelled before it is dropped, so that it is not abandoned.
        if deadline.has_passed() {
            handle.cancel();
        } else if let Err(rejected) = executor.execute_task(task, deadline) {
            handle.cancel();
            if !ran_out_of_time(&rejected, deadline) {
                return Err(rejected.into());
            }
        }
        batch.0.push(handle);
    }
    // Last first: when that is done most others are, so the caller seldom parks twice.
    let waited = batch
        .0
        .iter()
        .rev()
        .try_for_each(|task| task.wait(deadline));
    match waited {
        Ok(()) => {}
        Err(WaitError::TimedOut) => batch.cancel(),
        Err(WaitError::Interrupted) => return Err(InvokeAllError::Interrupted),
    }
    Ok(mem::take(&mut batch.0))
}

/// Positions in a batch, in the order in which their handles were resolved.
#[derive(Default)]
struct Finished {
    positions: Mutex<VecDeque<usize>>,
    caller: WaitList,
}

/// Reports a position when it is dropped.
struct Finish(Arc<Finished>, usize);

impl Drop for Finish {
    fn drop(&mut self) {
        self.0.positions.lock().push_back(self.1);
        self.0.caller.notify_one();
    }
}

/// A task of `invoke_any`. Run or dropped, it resolves its handle and then reports that.
struct Contender<R>(
    R,
    #[expect(dead_code, reason = "it is there to be dropped")] Finish,
);

impl<R: Runnable> Runnable for Contender<R> {
    fn run(self) {
        self.0.run();
    }

    fn status(&self) -> Option<&Status> {
        self.0.status()
    }
}

impl Finished {
    fn pop(&self) -> Option<usize> {
        self.positions.lock().pop_front()
    }
}

pub(crate) fn invoke_any<T: Send + 'static, E: Send + 'static>(
    executor: &(impl Executor + ?Sized),
    bodies: impl IntoIterator<Item = impl FnOnce() -> Result<T, E> + Send + 'static>,
    deadline: Deadline,
) -> Result<T, InvokeAnyError<E>> {
    let mut bodies = bodies.into_iter().fuse();
    let mut batch = Batch(Vec::new());
    let finished = Arc::new(Finished::default());
    let mut failures = 0;
    let mut last_failure = InvokeAnyError::NoTasks;
    loop {
        // Looking before each submission spares the rest once one task has succeeded.
        let position = if let Some(position) = finished.pop() {
            position
        } else if let Some(body) = bodies.next() {
            if deadline.has_passed() {
                return Err(InvokeAnyError::TimedOut);
            }
            let (submitted, handle) = handle::submitted(body);
            let finish = Finish(Arc::clone(&finished), batch.0.len());
            let task = Task::new(Contender(submitted, finish));
            batch.0.push(handle);
            match executor.execute_task(task, deadline) {
                Ok(_) => continue,
                Err(late) if ran_out_of_time(&late, deadline) => {
                    return Err(InvokeAnyError::TimedOut);
                }
                Err(rejected) => return Err(InvokeAnyError::Rejected(rejected)),
            }
        } else if failures == batch.0.len() {
            return Err(last_failure);
        } else {
            helper::block(|| finished.caller.wait_for(deadline, || finished.pop()))?
        };
        last_failure = match batch.0[position].get() {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => InvokeAnyError::Failed(error),
            Err(error) => InvokeAnyError::NoResult(error),
        };
        failures += 1;
    }
}
