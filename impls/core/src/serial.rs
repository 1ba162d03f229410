//! One task at a time, in order, on somebody else's threads.
//!
//! The first task goes to the delegate as a *turn*, which then runs whatever queues up behind it.
//! There is at most one turn, so tasks never overlap.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::{fmt, mem};

use crate::kit::{Host, Wrapper};
use crate::sync::thread::{self, Thread};
use crate::sync::{Condvar, Deadline, Mutex, WaitError};
use crate::task::Around;
use crate::{Admission, Capacity, Executor, Limits, Panic, Reason, Rejected, Runnable, Task};

/// Runs tasks one at a time in submission order, on a delegate that may have many workers.
///
/// A task that panics does not stop those behind it. If the delegate rejects, the submitter gets
/// its task back and later submissions try again. If the delegate drops the work it had accepted,
/// or stops, the waiting tasks are abandoned. Once it is shut down, the waiting tasks still run,
/// and only its own threads can add to them.
///
/// ```
/// use poollab_core::{DirectExecutor, SerialExecutor, prelude::*};
///
/// let serial = SerialExecutor::new(DirectExecutor);
/// assert_eq!(serial.submit(|| "in order")?.get()?, "in order");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SerialExecutor<E> {
    delegate: E,
    capacity: Capacity,
    line: Arc<Line>,
}

#[derive(Default)]
struct Line {
    state: Mutex<State>,
    offer_settled: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Task>,
    turn: TurnState,
    /// The pool whose worker has begun the turn.
    host: Option<Arc<Host>>,
    /// The delegate's, for the tasks that it never sees.
    wrappers: Option<Arc<[Wrapper]>>,
}

#[derive(Default, PartialEq)]
enum TurnState {
    #[default]
    None,
    /// This thread is offering one to the delegate, which may still refuse it.
    Offered(Thread),
    Taken,
}

impl<E: Executor> SerialExecutor<E> {
    /// Runs tasks on `delegate`, with room for [`DEFAULT_QUEUE_CAPACITY`](crate::DEFAULT_QUEUE_CAPACITY) to wait.
    pub fn new(delegate: E) -> Self {
        Self::with_capacity(delegate, Capacity::default())
    }

    /// Runs tasks on `delegate`, with room for `capacity` to wait behind the current one.
    pub fn with_capacity(delegate: E, capacity: impl Into<Capacity>) -> Self {
        Self {
            delegate,
            capacity: capacity.into(),
            line: Arc::default(),
        }
    }

    fn reject(&self, task: Task, reason: Reason) -> Rejected {
        let limits = Limits {
            core: None,
            max: 1,
            queue: self.capacity,
        };
        Rejected::new(task, reason, "serial", limits)
    }

    fn offer_turn(&self, first: Task, deadline: Deadline) -> Result<Admission, Rejected> {
        let lease = Lease(Some(Arc::clone(&self.line)));
        let turn = Task::new(Turn {
            first,
            around_first: Cell::default(),
            lease,
        });
        let offered = Panic::catch(|| self.delegate.execute_task(turn, deadline));
        // Unwrapping a rejected turn drops its lease, which frees the line.
        let own_task = |task: Task| {
            task.downcast::<Turn>()
                .map_or_else(|other| other, |turn| turn.first)
        };
        let offered = offered.map(|admission| admission.map_err(|error| error.map_task(own_task)));
        let mut state = self.line.state.lock();
        if state.turn == TurnState::Offered(thread::current()) {
            self.line.settle_offer(&mut state, TurnState::Taken);
        }
        drop(state);
        offered.unwrap_or_else(|panic| panic.resume())
    }
}

impl<E: Executor> Executor for SerialExecutor<E> {
    fn execute_task(&self, task: Task, deadline: Deadline) -> Result<Admission, Rejected> {
        let caller = thread::current();
        let mut around = None;
        let mut state = self.line.state.lock();
        loop {
            // Nothing is accepted behind a turn that may yet be refused.
            if matches!(&state.turn, TurnState::Offered(by) if *by != caller) {
                if let Err(error) = WaitError::check(deadline) {
                    let reason = match error {
                        WaitError::TimedOut => Reason::Saturated,
                        WaitError::Interrupted => Reason::Interrupted,
                    };
                    return Err(self.reject(task, reason));
                }
                state = self.line.offer_settled.wait_until(state, deadline);
            } else if around.is_none()
                && let Some(wrappers) = state.wrappers.clone()
            {
                // SAFE-09: they are the user's code.
                drop(state);
                around = Some(capture(&wrappers));
                state = self.line.state.lock();
            } else {
                break;
            }
        }
        if state.turn == TurnState::None {
            state.turn = TurnState::Offered(caller);
            drop(state);
            return self.offer_turn(task, deadline);
        }
        // Or a steady submitter would keep the turn going, and the pool could never terminate.
        if state.host.as_deref().is_some_and(Host::is_closed_to_caller) {
            return Err(self.reject(task, Reason::ShutDown));
        }
        if self.capacity.is_full(state.waiting.len()) {
            return Err(self.reject(task, Reason::Saturated));
        }
        let task = wrapped(task, around.unwrap_or_default());
        state.waiting.push_back(task);
        Ok(Admission::Accepted)
    }
}

fn capture(wrappers: &[Wrapper]) -> Vec<Around> {
    wrappers.iter().map(|wrap| wrap()).collect()
}

fn wrapped(task: Task, around: Vec<Around>) -> Task {
    around.into_iter().fold(task, Task::around_boxed)
}

impl Line {
    fn settle_offer(&self, state: &mut State, turn: TurnState) {
        state.turn = turn;
        self.offer_settled.notify_all();
    }
}

/// A turn's hold on the line. Dropping it early frees the line and abandons what waits.
struct Lease(Option<Arc<Line>>);

impl Lease {
    fn begin(&self) {
        if let Some(line) = &self.0 {
            let mut state = line.state.lock();
            // A submitter that runs the turn itself may be the worker of some unrelated pool.
            if state.turn != TurnState::Offered(thread::current()) {
                state.host = Host::current();
            }
            line.settle_offer(&mut state, TurnState::Taken);
        }
    }

    /// The next task. With none, the lease ends under the same lock, so that none is stranded.
    fn next(&mut self) -> Option<Task> {
        let line = self.0.take()?;
        let mut state = line.state.lock();
        let Some(task) = state.waiting.pop_front() else {
            // The wrappers are the user's, so they are dropped after the lock.
            let ended = mem::take(&mut *state);
            drop((state, ended));
            return None;
        };
        drop(state);
        self.0 = Some(line);
        Some(task)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(line) = &self.0 {
            let abandoned = mem::take(&mut *line.state.lock());
            line.offer_settled.notify_all();
            drop(abandoned);
        }
    }
}

pub(crate) struct Turn {
    first: Task,
    around_first: Cell<Vec<Around>>,
    lease: Lease,
}

impl Turn {
    /// A pool calls this instead of wrapping the turn, which would run every task in the context of
    /// the first. Runs user code.
    pub(crate) fn wrap_each_task(&self, wrappers: &Arc<[Wrapper]>) {
        self.around_first.set(capture(wrappers));
        if let Some(line) = &self.lease.0 {
            line.state.lock().wrappers = Some(Arc::clone(wrappers));
        }
    }
}

impl Runnable for Turn {
    /// Does between tasks what a worker would: reports a panic, clears the flag, heeds STOP.
    fn run(self) {
        let (first, mut lease) = (wrapped(self.first, self.around_first.take()), self.lease);
        let (worker, host) = (thread::current(), Host::current());
        let mut interrupted = false;
        let mut unreported = Ok(());
        lease.begin();
        let mut next = Some(first);
        while let Some(task) = next {
            match &host {
                Some(host) => {
                    _ = Panic::catch_counted(|| task.run()).map_err(|panic| host.report(&panic))
                }
                None => unreported = unreported.and(Panic::catch(|| task.run())),
            }
            interrupted |= worker.take_interrupt();
            let stopping = host.as_ref().is_some_and(|host| host.is_stopping());
            next = if stopping { None } else { lease.next() };
        }
        drop(lease);
        if interrupted {
            worker.interrupt();
        }
        if let Err(panic) = unreported {
            panic.resume();
        }
    }

    fn label(&self) -> Option<&str> {
        self.first.label()
    }

    fn priority(&self) -> i32 {
        self.first.priority()
    }
}

impl<E> fmt::Debug for SerialExecutor<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SerialExecutor")
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}
