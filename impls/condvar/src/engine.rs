//! What submitters and owners do to the pool.
//!
//! SAFE-09: tasks, hooks, the thread factory and users' destructors all run with the mutex free.
//! A function that must free it on the way takes the guard by value.

use std::sync::Arc;

use crossbeam_utils::CachePadded;
use poollab_core::kit::{Census, Chassis, Engine, Refusal};
use poollab_core::sync::thread::Thread;
use poollab_core::sync::{Condvar, Deadline, Mutex, MutexGuard, WaitError};
use poollab_core::{InvalidSizes, Limits, Reason, Resize, RunState, Task};

use crate::queue::Order;
use crate::state::State;

pub(crate) type Locked<'a> = MutexGuard<'a, State>;

// ANCHOR: shared
/// What the pool's owner and its workers share.
pub(crate) struct Shared {
    /// Padded, because it is written all the time and its neighbours are mostly read.
    pub(crate) state: CachePadded<Mutex<State>>,
    /// Idle workers wait here for a task, a shutdown or new sizes.
    pub(crate) work: Condvar,
    /// Callers of `await_termination` wait here.
    pub(crate) terminated: Condvar,
    pub(crate) order: Order,
    pub(crate) chassis: Chassis,
}
// ANCHOR_END: shared

impl Engine for Shared {
    fn chassis(&self) -> &Chassis {
        &self.chassis
    }

    // ANCHOR: execute
    fn execute(self: &Arc<Self>, mut task: Task) -> Result<(), Refusal> {
        let refuse = |task, reason| Err(Refusal { task, reason });
        let rank = self.order.rank(&task);
        // The factory's error is a user's value, and so has to outlive the guard.
        let cause;
        let mut state = self.state.lock();
        if state.run_state.is_shutdown() {
            return refuse(task, Reason::ShutDown);
        }
        if state.should_grow() {
            let Err(failed) = self.start_worker(state, Some(task)) else {
                return Ok(());
            };
            (state, cause) = (failed.state, failed.cause);
            task = failed.first.expect("it was given one");
            // SAFE-03: the queue will do instead, but only with a live worker to drain it.
            if state.run_state.is_shutdown() || state.workers.is_empty() || !state.has_room() {
                self.do_without_worker(state);
                return refuse(task, Reason::NoThread(cause));
            }
        } else if !state.has_room() {
            return refuse(task, Reason::Saturated);
        }
        state.queue.push(task, rank);
        drop(state);
        self.work.notify_one();
        Ok(())
    }
    // ANCHOR_END: execute

    fn take_oldest(self: &Arc<Self>) -> Option<Task> {
        let mut state = self.state.lock();
        if state.run_state.is_shutdown() || state.waiting() == 0 {
            return None;
        }
        state.queue.pop()
    }

    // ANCHOR: shutdown
    fn shutdown(self: &Arc<Self>) {
        let state = self.advance_to(RunState::Shutdown);
        self.try_terminate(state);
    }

    fn shutdown_now(self: &Arc<Self>) -> Vec<Task> {
        let mut state = self.advance_to(RunState::Stop);
        let unstarted = state.queue.take_all();
        state.workers.iter().for_each(Thread::interrupt);
        self.try_terminate(state);
        unstarted
    }

    fn await_termination(&self, deadline: Deadline) -> Result<(), WaitError> {
        let mut state = self.state.lock();
        while !state.run_state.is_terminated() {
            WaitError::check(deadline)?;
            state = self.terminated.wait_until(state, deadline);
        }
        Ok(())
    }
    // ANCHOR_END: shutdown

    fn state(&self) -> RunState {
        self.state.lock().run_state
    }

    fn limits(&self) -> Limits {
        let state = self.state.lock();
        Limits {
            core: Some(state.sizes.core),
            max: state.sizes.max,
            queue: state.capacity,
        }
    }

    fn census(&self) -> Census {
        self.state.lock().census()
    }
}

impl Shared {
    fn advance_to(&self, target: RunState) -> Locked<'_> {
        let mut state = self.state.lock();
        state.run_state = state.run_state.max(target);
        self.work.notify_all();
        state
    }

    // ANCHOR: try_terminate
    /// Terminates a pool that is shut down and has no workers, and so (I1) no tasks.
    pub(crate) fn try_terminate(&self, mut state: Locked<'_>) {
        if !matches!(state.run_state, RunState::Shutdown | RunState::Stop) || state.size() > 0 {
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
    // ANCHOR_END: try_terminate

    pub(crate) fn change_sizes(self: &Arc<Self>, change: Resize) -> Result<(), InvalidSizes> {
        let mut state = self.state.lock();
        let old = state.sizes;
        state.sizes = old.after(change)?;
        let extra_core = state.sizes.core.saturating_sub(old.core);
        let wanted = extra_core.min(state.waiting());
        drop(state);
        self.work.notify_all();
        self.chassis.much_room_made();
        for _ in 0..wanted {
            if !self.add_core_worker() {
                break;
            }
        }
        Ok(())
    }

    pub(crate) fn inspect_queue(&self, visit: &mut dyn FnMut(&Task)) {
        let state = self.state.lock();
        state.queue.iter().skip(state.spoken_for()).for_each(visit);
    }

    pub(crate) fn remove_where(&self, unwanted: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        let mut state = self.state.lock();
        // All the asking comes first, so that a panic from `unwanted` leaves the queue whole.
        let picks: Vec<bool> = state.queue.iter().map(unwanted).collect();
        let mut picks = picks.into_iter();
        let removed = state.queue.take_where(|| picks.next() == Some(true));
        drop(state);
        self.chassis.much_room_made();
        removed
    }
}
