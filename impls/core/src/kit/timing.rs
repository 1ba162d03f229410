//! Times tasks by wrapping them, so that a pool that is not timed pays nothing.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use slab::Slab;

use super::Wrapper;
use crate::sync::{Clock, Instant, Mutex};
use crate::{Panic, RunningTask, Task, Timing};

pub(super) struct Stopwatch {
    clock: Clock,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    waits: Timing,
    running: Slab<(Instant, RunningTask)>,
}

impl Stopwatch {
    pub(super) fn new(clock: Clock) -> Arc<Self> {
        let state = Mutex::default();
        Arc::new(Self { clock, state })
    }

    pub(super) fn wrapper(self: Arc<Self>) -> Wrapper {
        Box::new(move || {
            let (stopwatch, submitted) = (Arc::clone(&self), self.clock.now());
            Box::new(move |task| stopwatch.time(task, submitted))
        })
    }

    fn time(&self, task: Task, submitted: Instant) {
        let key = self.start(&task, submitted);
        let outcome = Panic::catch(|| task.run());
        self.state.lock().running.remove(key);
        if let Err(panic) = outcome {
            panic.resume();
        }
    }

    fn start(&self, task: &Task, submitted: Instant) -> usize {
        let running = RunningTask {
            thread: std::thread::current().name().unwrap_or_default().to_owned(),
            label: task.label().map(str::to_owned),
            elapsed: Duration::ZERO,
        };
        let now = self.clock.now();
        let wait = now.since(submitted);
        let mut state = self.state.lock();
        state.waits.started += 1;
        state.waits.total_wait = state.waits.total_wait.saturating_add(wait);
        state.waits.longest_wait = state.waits.longest_wait.max(wait);
        state.waits.latest_wait = wait;
        state.running.insert((now, running))
    }

    pub(super) fn read(&self) -> Timing {
        let now = self.clock.now();
        let state = self.state.lock();
        let mut timing = state.waits.clone();
        for (_, (started, task)) in &state.running {
            let elapsed = now.since(*started);
            timing.running.push(RunningTask {
                elapsed,
                ..task.clone()
            });
        }
        timing.running.sort_by_key(|task| Reverse(task.elapsed));
        timing
    }
}
