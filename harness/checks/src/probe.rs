//! Keeping the books of an execution.
//!
//! Counts are `std`'s atomics, which a checker does not see. So they add no schedules, and order no
//! memory that the code under test should have ordered itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use poollab_core::sync::{VolatileBool, WaitList, thread};

use crate::story::note;

/// A count that clones share.
#[derive(Clone, Debug, Default)]
pub struct Count(Arc<AtomicUsize>);

impl Count {
    /// Adds one, and returns the new count.
    pub fn add(&self) -> usize {
        self.0.fetch_add(1, Relaxed) + 1
    }

    /// The count.
    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }

    /// A value that adds one when it is dropped.
    pub fn on_drop(&self) -> CountedDrop {
        CountedDrop(self.clone())
    }
}

/// See [`Count::on_drop`].
#[derive(Debug)]
pub struct CountedDrop(Count);

impl Drop for CountedDrop {
    fn drop(&mut self) {
        self.0.add();
    }
}

/// Follows one task: whether it ran, and whether its captures were dropped.
#[derive(Clone, Debug, Default)]
pub struct Probe {
    runs: Count,
    drops: Count,
}

impl Probe {
    /// The task, which calls `body`.
    pub fn task_that<T, F: FnOnce() -> T>(&self, body: F) -> impl FnOnce() -> T + use<T, F> {
        let (runs, capture) = (self.runs.clone(), self.drops.on_drop());
        move || {
            let _capture = capture;
            note("runs a task");
            runs.add();
            body()
        }
    }

    /// The task, which fails the model if it finds itself interrupted.
    pub fn task(&self) -> impl FnOnce() + use<> {
        self.task_that(assert_not_interrupted)
    }

    /// Whether the task has begun.
    pub fn ran(&self) -> bool {
        self.runs.get() > 0
    }

    /// Checks, once all is over, that the task ran once if `should_run` and else never.
    pub fn assert_fate(&self, should_run: bool) {
        match (should_run, self.runs.get()) {
            (true, 1) | (false, 0) => {}
            (true, 0) => panic!("a task was accepted, and never ran"),
            (false, _) => panic!("a task ran, although it was refused, returned or cancelled"),
            (true, runs) => panic!("a task ran {runs} times"),
        }
        let drops = self.drops.get();
        assert!(drops == 1, "a task's captures were dropped {drops} times");
    }
}

/// Fails the model if the calling thread's interrupt flag is set.
pub fn assert_not_interrupted() {
    if thread::is_interrupted() {
        note("finds its interrupt flag set");
        panic!("an interrupt reached a task that it was not meant for");
    }
}

/// A gate that opens once. Unlike a [`Count`], it is part of the race.
#[derive(Clone, Debug, Default)]
pub struct Gate(Arc<(VolatileBool, WaitList)>);

impl Gate {
    /// Lets every waiter through, now and from now on.
    pub fn open(&self) {
        let (is_open, waiters) = &*self.0;
        is_open.store(true);
        waiters.notify_all();
    }

    /// Waits until the gate is open.
    pub fn pass(&self) {
        let (is_open, waiters) = &*self.0;
        waiters.wait_uninterruptibly(|| is_open.load());
    }
}
