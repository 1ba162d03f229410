//! A thread pool, built in stages. The exercise's `README.md` says what each stage adds.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use poollab_conformance::{Adapter, Body, Counter, Pending, PoolError, Setup, rejection};
use poollab_core::sync::thread::{self, JoinHandle};
use poollab_core::sync::{Condvar, Deadline, Interrupted, Mutex, MutexGuard};
use poollab_core::{Admission, GetError, Panic, Policy, Reason, Rejected, RunState, Task};

/// Runs tasks on threads that it reuses.
pub struct Pool {
    shared: Arc<Shared>,
}

/// What the pool and its workers share.
struct Shared {
    setup: Setup,
    state: Mutex<State>,
    /// Idle workers wait here.
    work: Condvar,
    /// Whoever awaits termination waits here.
    terminated: Condvar,
}

/// Everything that changes, under one lock.
#[derive(Default)]
struct State {
    run: RunState,
    queue: VecDeque<Task>,
    workers: Vec<JoinHandle<()>>,
    /// Each worker joins the one that left before it, so joining this one waits for them all.
    last_to_leave: Option<JoinHandle<()>>,
}

impl State {
    /// The calling thread's place in `workers`, if it is one of them.
    fn caller(&self) -> Option<usize> {
        let me = thread::current();
        self.workers.iter().position(|it| *it.thread() == me)
    }
}

impl Pool {
    /// Builds the pool that `setup` asks for, or says why there can be none.
    pub fn new(setup: Setup) -> Result<Self, PoolError> {
        if setup.max == 0 {
            return Err("a pool needs a worker".into());
        }
        if setup.core > setup.max {
            return Err("core is more than max".into());
        }
        let shared = Arc::new(Shared {
            setup,
            state: Mutex::default(),
            work: Condvar::new(),
            terminated: Condvar::new(),
        });
        Ok(Self { shared })
    }

    /// Runs `body`, and gives a handle to its value or its panic.
    pub fn submit<T: Send + 'static>(
        &self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Handle<T>, Rejected> {
        let slot = Arc::new(Slot {
            outcome: Mutex::new(None),
            filled: Condvar::new(),
        });
        let promise = Promise(Arc::clone(&slot));
        let task = move || promise.resolve(Panic::catch(body).map_err(GetError::Panicked));
        self.execute(Task::from(task))?;
        Ok(Handle(slot))
    }
}

impl Adapter for Pool {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        let mut state = self.shared.state.lock();
        let Err((task, reason)) = self.shared.admit(&mut state, task) else {
            return Ok(Admission::Accepted);
        };
        let policy = self.shared.setup.policy.as_ref().unwrap_or(&Policy::Abort);
        if let (Policy::DiscardOldest, Reason::Saturated) = (policy, &reason) {
            state.queue.push_back(task);
            let oldest = state.queue.pop_front();
            drop(state);
            drop(oldest);
            return Ok(Admission::Accepted);
        }
        // Running a task and dropping one both call the user's code, which may call this pool.
        drop(state);
        match (policy, reason) {
            (Policy::CallerRuns, Reason::Saturated) => {
                task.run();
                Ok(Admission::RanOnCaller)
            }
            (Policy::CallerRuns | Policy::Discard | Policy::DiscardOldest, _) => {
                Ok(Admission::Discarded)
            }
            (_, reason) => Err(rejection(reason)),
        }
    }

    fn shutdown(&self) {
        let mut state = self.shared.state.lock();
        self.shared.advance(&mut state, RunState::Shutdown);
    }

    fn shutdown_now(&self) -> Vec<Task> {
        let mut state = self.shared.state.lock();
        self.shared.advance(&mut state, RunState::Stop);
        for worker in &state.workers {
            worker.thread().interrupt();
        }
        mem::take(&mut state.queue).into()
    }

    fn await_termination(&self, limit: Duration) -> Result<bool, Interrupted> {
        let deadline = Deadline::after(limit);
        let mut state = self.shared.state.lock();
        while !state.run.is_terminated() {
            thread::check_interrupt()?;
            if deadline.has_passed() {
                return Ok(false);
            }
            state = self.shared.terminated.wait_until(state, deadline);
        }
        Ok(true)
    }

    fn state(&self) -> RunState {
        self.shared.state.lock().run
    }

    fn evaluate(&self, body: Body) -> Result<Pending, Rejected> {
        let handle = self.submit(body)?;
        Ok(Box::new(|| handle.get().ok()))
    }

    fn count(&self, counter: Counter) -> usize {
        assert_eq!(counter, Counter::PoolSize, "this pool keeps no other count");
        self.shared.state.lock().workers.len()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shutdown();
        let mut state = self.shared.state.lock();
        if state.caller().is_some() {
            return; // A task that drops its own pool would wait for itself.
        }
        while !state.run.is_terminated() {
            state = self.shared.terminated.wait(state);
        }
        let last = state.last_to_leave.take();
        drop(state);
        last.map(JoinHandle::join);
    }
}

impl Shared {
    /// Finds the task a place, or gives it back.
    fn admit(self: &Arc<Self>, state: &mut State, task: Task) -> Result<(), (Task, Reason)> {
        let capacity = self.setup.capacity.unwrap_or_default();
        if state.run.is_shutdown() {
            return Err((task, Reason::ShutDown));
        } else if state.workers.len() < self.setup.core {
            self.start_worker(state, Some(task));
        } else if !capacity.is_full(state.queue.len()) {
            state.queue.push_back(task);
            self.work.notify_one();
            if state.workers.is_empty() {
                self.start_worker(state, None); // Core is 0, and somebody must run it.
            }
        } else if state.workers.len() < self.setup.max {
            self.start_worker(state, Some(task));
        } else {
            return Err((task, Reason::Saturated));
        }
        Ok(())
    }

    /// The caller holds the lock, so the worker is on the list before it can look for itself.
    fn start_worker(self: &Arc<Self>, state: &mut State, first: Option<Task>) {
        let shared = Arc::clone(self);
        let worker = thread::spawn(move || shared.run_worker(first));
        state.workers.push(worker);
    }

    fn run_worker(&self, mut first: Option<Task>) {
        while let Some(task) = first.take().or_else(|| self.next_task()) {
            if let Err(panic) = Panic::catch(|| task.run())
                && let Some(handler) = &self.setup.on_uncaught_panic
            {
                _ = Panic::catch(|| handler(&panic)); // The handler is the user's code too.
            }
        }
    }

    /// Waits for a task. `None` tells the worker to end.
    fn next_task(&self) -> Option<Task> {
        let retire_at = Deadline::after(self.setup.keep_alive);
        let mut state = self.state.lock();
        loop {
            if let Some(task) = state.queue.pop_front() {
                // Under the lock, this cannot wipe out an interrupt from `shutdown_now`.
                thread::current().take_interrupt();
                return Some(task);
            }
            let is_spare = state.workers.len() > self.setup.core;
            let deadline = if is_spare { retire_at } else { Deadline::Never };
            if state.run.is_shutdown() || deadline.has_passed() {
                self.leave(state);
                return None;
            }
            state = self.work.wait_until(state, deadline);
        }
    }

    /// Takes the calling worker off the list, under the lock that it decided to leave under.
    fn leave(&self, mut state: MutexGuard<'_, State>) {
        let place = state.caller().expect("only workers leave");
        let me = state.workers.swap_remove(place);
        let previous = state.last_to_leave.replace(me);
        self.try_terminate(&mut state);
        drop(state);
        previous.map(JoinHandle::join);
    }

    /// Moves on to `target`, and never back.
    fn advance(&self, state: &mut State, target: RunState) {
        state.run = state.run.max(target);
        self.work.notify_all();
        self.try_terminate(state);
    }

    /// A worker leaves only when the queue is empty, so no workers means no tasks.
    fn try_terminate(&self, state: &mut State) {
        if state.run.is_shutdown() && state.workers.is_empty() {
            state.run = RunState::Terminated;
            self.terminated.notify_all();
        }
    }
}

/// Where a task leaves its outcome.
struct Slot<T> {
    outcome: Mutex<Option<Result<T, GetError>>>,
    filled: Condvar,
}

/// The submitter's end of a slot.
pub struct Handle<T>(Arc<Slot<T>>);

impl<T> Handle<T> {
    /// Waits for the task, and takes its value.
    pub fn get(self) -> Result<T, GetError> {
        let mut slot = self.0.outcome.lock();
        loop {
            match slot.take() {
                Some(outcome) => return outcome,
                None => slot = self.0.filled.wait(slot),
            }
        }
    }
}

/// The task's end of a slot.
struct Promise<T>(Arc<Slot<T>>);

impl<T> Promise<T> {
    /// The first outcome stands.
    fn resolve(&self, outcome: Result<T, GetError>) {
        self.0.outcome.lock().get_or_insert(outcome);
        self.0.filled.notify_one();
    }
}

/// However a task comes to be dropped without running, its waiter wakes.
impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        self.resolve(Err(GetError::Abandoned));
    }
}
