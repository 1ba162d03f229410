//! Joining a pool's threads without keeping the dead ones around.
//!
//! A thread keeps its stack until it is joined. So each thread, as it leaves, joins those that
//! left before it, and `join_all` joins the last. One thread reaps at a time: otherwise each would
//! wait for the one before, in a chain as long as the burst.

use std::mem;

use crate::sync::thread::JoinHandle;
use crate::sync::{Mutex, WaitList};

#[derive(Default)]
pub(super) struct Threads {
    state: Mutex<State>,
    all_left: WaitList,
}

#[derive(Default)]
struct State {
    started: u64,
    live: usize,
    left: Vec<JoinHandle<()>>,
    reaping: bool,
}

impl Threads {
    pub(super) fn started(&self) -> u64 {
        self.state.lock().started
    }

    pub(super) fn starting(&self) {
        let mut state = self.state.lock();
        state.started += 1;
        state.live += 1;
    }

    pub(super) fn failed_to_start(&self) {
        let mut state = self.state.lock();
        state.started -= 1;
        state.live -= 1;
        drop(state);
        self.all_left.notify_all();
    }

    /// The last thing that a thread does, with its own handle.
    pub(super) fn leave(&self, own: JoinHandle<()>) {
        let mut state = self.state.lock();
        if !mem::replace(&mut state.reaping, true) {
            while let Some(earlier) = state.left.pop() {
                drop(state);
                join(earlier);
                state = self.state.lock();
            }
            state.reaping = false;
        }
        state.left.push(own);
        state.live -= 1;
        if state.live == 0 {
            drop(state);
            self.all_left.notify_all();
        }
    }

    /// Waits until every thread has exited. For a pool that starts no more.
    pub(super) fn join_all(&self) {
        self.all_left
            .wait_uninterruptibly(|| self.state.lock().live == 0);
        let left = mem::take(&mut self.state.lock().left);
        left.into_iter().for_each(join);
    }
}

fn join(thread: JoinHandle<()>) {
    // A pool's thread has already reported its own panic.
    _ = thread.join();
}
