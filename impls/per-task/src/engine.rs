//! Starting threads, and keeping a list of them so that they can be interrupted and waited for.
//!
//! A task takes a place in the list while the pool is running, and gives it up when it has ended
//! or its thread has failed to start. The pool terminates when it is shut down with no place
//! taken. Nothing slow, and none of the user's code, runs under the mutex.

use std::io;
use std::sync::Arc;

use poollab_core::kit::{Census, Chassis, Engine, Refusal};
use poollab_core::sync::thread::Thread;
use poollab_core::sync::{Deadline, Mutex, MutexGuard, WaitError, WaitList};
use poollab_core::{Capacity, Limits, Reason, RunState, Task};
use slab::Slab;

// ANCHOR: shared
/// What the pool's owner and its threads share.
pub(crate) struct Shared {
    max: usize,
    state: Mutex<State>,
    terminated: WaitList,
    chassis: Chassis,
}

#[derive(Default)]
struct State {
    run_state: RunState,
    /// A place for each task. It is empty until the thread factory has agreed to a thread.
    places: Slab<Option<Thread>>,
    /// How many of the places have a thread.
    threads: usize,
    largest: usize,
    completed: u64,
}
// ANCHOR_END: shared

impl Shared {
    pub(crate) fn new(max: usize, chassis: Chassis) -> Self {
        Self {
            max,
            state: Mutex::default(),
            terminated: WaitList::new(),
            chassis,
        }
    }

    // ANCHOR: start
    fn take_place(&self) -> Result<usize, Reason> {
        let mut state = self.state.lock();
        if state.run_state.is_shutdown() {
            Err(Reason::ShutDown)
        } else if state.places.len() == self.max {
            Err(Reason::Saturated)
        } else {
            Ok(state.places.insert(None))
        }
    }

    fn start(self: &Arc<Self>, place: usize, task: Task) -> Result<(), (Task, io::Error)> {
        let new = match self.chassis.new_thread() {
            Ok(new) => new,
            Err(cause) => return Err((task, cause)),
        };
        self.seat(place, new.thread());
        let pool = Arc::clone(self);
        new.start(task, move |task| pool.run(place, task))
    }

    fn seat(&self, place: usize, thread: &Thread) {
        let mut state = self.state.lock();
        state.places[place] = Some(thread.clone());
        state.threads += 1;
        state.largest = state.largest.max(state.threads);
        if state.run_state >= RunState::Stop {
            // INTERRUPT-05: `shutdown_now` came while this place was still empty.
            thread.interrupt();
        }
    }
    // ANCHOR_END: start

    // ANCHOR: run
    /// The body of a task's thread.
    fn run(&self, place: usize, task: Task) {
        let outcome = self.chassis.run_task(task);
        let mut state = self.state.lock();
        state.completed += 1;
        self.give_up_place(state, place);
        self.chassis.room_made();
        if let Err(panic) = outcome {
            self.chassis.report_uncaught(&panic);
        }
    }

    fn give_up_place(&self, mut state: MutexGuard<'_, State>, place: usize) {
        if state.places.remove(place).is_some() {
            state.threads -= 1;
        }
        self.try_terminate(state);
    }
    // ANCHOR_END: run

    fn try_terminate(&self, mut state: MutexGuard<'_, State>) {
        let is_closing = matches!(state.run_state, RunState::Shutdown | RunState::Stop);
        if !is_closing || !state.places.is_empty() {
            return;
        }
        state.run_state = RunState::Tidying;
        drop(state);
        let hook = self.chassis.run_terminated_hook(|| self.stats());
        self.state.lock().run_state = RunState::Terminated;
        self.terminated.notify_all();
        if let Err(panic) = hook {
            self.chassis.raise(panic);
        }
    }

    fn advance_to(&self, target: RunState) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        state.run_state = state.run_state.max(target);
        state
    }
}

impl Engine for Shared {
    fn chassis(&self) -> &Chassis {
        &self.chassis
    }

    // ANCHOR: execute
    fn execute(self: &Arc<Self>, task: Task) -> Result<(), Refusal> {
        let place = match self.take_place() {
            Ok(place) => place,
            Err(reason) => return Err(Refusal { task, reason }),
        };
        self.start(place, task).map_err(|(task, cause)| {
            // A shutdown may have seen this place, and left termination to its thread.
            self.give_up_place(self.state.lock(), place);
            self.chassis.start_failed();
            let reason = Reason::NoThread(cause);
            Refusal { task, reason }
        })
    }
    // ANCHOR_END: execute

    fn take_oldest(self: &Arc<Self>) -> Option<Task> {
        None
    }

    fn shutdown(self: &Arc<Self>) {
        self.try_terminate(self.advance_to(RunState::Shutdown));
    }

    fn shutdown_now(self: &Arc<Self>) -> Vec<Task> {
        let state = self.advance_to(RunState::Stop);
        let threads = state.places.iter().filter_map(|(_, place)| place.as_ref());
        threads.for_each(Thread::interrupt);
        self.try_terminate(state);
        Vec::new()
    }

    fn await_termination(&self, deadline: Deadline) -> Result<(), WaitError> {
        let is_over = || self.state().is_terminated().then_some(());
        self.terminated.wait_for(deadline, is_over)
    }

    fn state(&self) -> RunState {
        self.state.lock().run_state
    }

    fn limits(&self) -> Limits {
        Limits {
            core: None,
            max: self.max,
            queue: Capacity::Bounded(0),
        }
    }

    fn census(&self) -> Census {
        let state = self.state.lock();
        Census {
            state: state.run_state,
            pool_size: state.threads,
            active: state.threads,
            largest: state.largest,
            queued: 0,
            completed: state.completed,
        }
    }
}
