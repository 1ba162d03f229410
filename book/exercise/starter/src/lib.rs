//! A thread pool, built in stages. The exercise's `README.md` says what each stage adds.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use poollab_conformance::{Adapter, Body, Counter, Pending, PoolError, Setup};
use poollab_core::sync::{Condvar, Interrupted, Mutex, thread};
use poollab_core::{Admission, Rejected, RunState, Task};

/// Runs tasks on threads that it reuses.
pub struct Pool {
    shared: Arc<Shared>,
}

/// What the pool and its workers share.
struct Shared {
    state: Mutex<State>,
    /// Idle workers wait here.
    work: Condvar,
}

/// Everything that changes, under one lock.
#[derive(Default)]
struct State {
    queue: VecDeque<Task>,
}

impl Pool {
    /// Builds the pool that `setup` asks for, or says why there can be none.
    pub fn new(setup: Setup) -> Result<Self, PoolError> {
        if setup.max == 0 {
            return Err("a pool needs a worker".into());
        }
        let shared = Arc::new(Shared {
            state: Mutex::default(),
            work: Condvar::new(),
        });
        for _ in 0..setup.max {
            let shared = Arc::clone(&shared);
            thread::spawn(move || shared.run_worker());
        }
        Ok(Self { shared })
    }
}

impl Adapter for Pool {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        self.shared.state.lock().queue.push_back(task);
        self.shared.work.notify_one();
        Ok(Admission::Accepted)
    }

    fn shutdown(&self) {
        todo!("stage 2")
    }

    fn shutdown_now(&self) -> Vec<Task> {
        todo!("stage 2")
    }

    fn await_termination(&self, _limit: Duration) -> Result<bool, Interrupted> {
        todo!("stage 2")
    }

    fn state(&self) -> RunState {
        todo!("stage 2")
    }

    fn evaluate(&self, _body: Body) -> Result<Pending, Rejected> {
        todo!("stage 4")
    }

    fn count(&self, _counter: Counter) -> usize {
        todo!("stage 5")
    }
}

impl Shared {
    fn run_worker(&self) {
        while let Some(task) = self.next_task() {
            task.run();
        }
    }

    /// Waits for a task. `None` tells the worker to end.
    fn next_task(&self) -> Option<Task> {
        let mut state = self.state.lock();
        loop {
            if let Some(task) = state.queue.pop_front() {
                return Some(task);
            }
            state = self.work.wait(state);
        }
    }
}
