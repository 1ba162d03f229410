//! A thread's permit to run, on which every wait in the facade is built.

use std::mem;
use std::time::Duration;

use super::backend::{self, trace};
use super::{Clock, Mutex};

/// Made from a mutex and a condvar because loom's own `park` loses permits.
#[derive(Default)]
pub(super) struct Parker {
    state: Mutex<State>,
    unparked: backend::Condvar,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Running,
    Parked,
    Permitted,
}

impl Parker {
    /// Uses up the permit, waiting for it first if need be. `limit` is in real time.
    pub(super) fn park(&self, clock: &Clock, limit: Option<Duration>) {
        let mut state = self.state.lock();
        if *state == State::Running {
            *state = State::Parked;
            trace!(Park);
            if let Clock::Manual(clock) = clock {
                clock.count_stopped();
            }
            state = state.block_on(&self.unparked, limit);
            // A manual clock has counted this thread as stopped: only `unpark` may undo that.
            while limit.is_none() && *state == State::Parked {
                state = state.block_on(&self.unparked, None);
            }
        }
        *state = State::Running;
    }

    /// Gives the permit. Only a thread that is parked costs a system call.
    pub(super) fn unpark(&self, clock: &Clock) {
        let mut state = self.state.lock();
        if mem::replace(&mut *state, State::Permitted) == State::Parked {
            if let Clock::Manual(clock) = clock {
                clock.count_moving();
            }
            drop(state);
            self.unparked.notify_one();
        }
    }
}
