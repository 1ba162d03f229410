//! Everything that the mutex guards, and the decisions that follow from it.
//!
//! Whenever the mutex is free:
//!
//! - **I1.** If a task is queued, [`size`](State::size) is above zero: somebody will come for it.
//! - **I2.** From `Stop` on, the queue is empty.
//! - **I3.** Each of `workers` is either counted in `idle`, or will look at the queue before it is.

use poollab_core::kit::Census;
use poollab_core::sync::thread::Thread;
use poollab_core::{Capacity, Growth, RunState, Sizes};

use crate::queue::Queue;

// ANCHOR: state
/// The first three fields change with every task, and in this order share the mutex's cache line.
#[repr(C)]
pub(crate) struct State {
    /// Workers that found the queue empty and have not looked again.
    pub(crate) idle: usize,
    pub(crate) completed: u64,
    pub(crate) queue: Queue,
    pub(crate) capacity: Capacity,
    pub(crate) run_state: RunState,
    pub(crate) sizes: Sizes,
    /// The workers whose threads have started.
    pub(crate) workers: Vec<Thread>,
    /// Places held for workers that the thread factory has yet to agree to.
    pub(crate) starting: usize,
    pub(crate) largest: usize,
}
// ANCHOR_END: state

impl State {
    pub(crate) fn new(sizes: Sizes, capacity: Capacity, queue: Queue) -> Self {
        Self {
            run_state: RunState::Running,
            sizes,
            capacity,
            queue,
            workers: Vec::new(),
            starting: 0,
            idle: 0,
            largest: 0,
            completed: 0,
        }
    }

    /// The workers that count against core and max.
    pub(crate) fn size(&self) -> usize {
        self.workers.len() + self.starting
    }

    // ANCHOR: admission
    /// Whether a new task should get a worker of its own.
    pub(crate) fn should_grow(&self) -> bool {
        let can_wait = match self.sizes.growth {
            Growth::QueueFirst => self.has_room(),
            Growth::ThreadsFirst => self.has_free_worker(),
        };
        self.size() < self.sizes.core.max(1) || (!can_wait && self.size() < self.sizes.max)
    }

    /// Whether the queue takes one more task.
    ///
    /// A task that an idle worker is about to take needs no room. That is all it takes to make a
    /// capacity of zero a hand-off.
    pub(crate) fn has_room(&self) -> bool {
        self.has_free_worker() || !self.capacity.is_full(self.waiting())
    }
    // ANCHOR_END: admission

    fn has_free_worker(&self) -> bool {
        self.idle > self.queue.len()
    }

    /// How many tasks at the head of the queue an idle worker is about to take.
    pub(crate) fn spoken_for(&self) -> usize {
        self.queue.len().min(self.idle)
    }

    /// How many tasks are queued behind those.
    pub(crate) fn waiting(&self) -> usize {
        self.queue.len() - self.spoken_for()
    }

    /// Whether more tasks wait than the queue holds, as when a worker was handed one and has only
    /// just stopped being idle.
    pub(crate) fn has_task_beyond_capacity(&self) -> bool {
        matches!(self.capacity, Capacity::Bounded(capacity) if self.waiting() > capacity)
    }

    /// Whether a worker may start with no task of its own, given that `limit` are allowed.
    pub(crate) fn may_add_worker(&self, limit: usize) -> bool {
        let may_find_work = self.run_state == RunState::Running || !self.queue.is_empty();
        may_find_work && self.size() < limit
    }

    /// Whether max has been lowered below the number of workers.
    pub(crate) fn is_above_max(&self) -> bool {
        self.workers.len() > self.sizes.max
    }

    /// Whether a worker should exit once it has been idle for the keep-alive.
    pub(crate) fn can_spare_a_worker(&self) -> bool {
        self.sizes.core_timeout || self.workers.len() > self.sizes.core
    }

    pub(crate) fn enlist(&mut self, worker: Thread) {
        self.workers.push(worker);
        self.largest = self.largest.max(self.workers.len());
    }

    pub(crate) fn dismiss(&mut self, worker: &Thread) {
        self.workers.retain(|other| other != worker);
    }

    pub(crate) fn census(&self) -> Census {
        Census {
            state: self.run_state,
            pool_size: self.workers.len(),
            active: self.workers.len() - self.idle + self.spoken_for(),
            largest: self.largest,
            queued: self.waiting(),
            completed: self.completed,
        }
    }
}
